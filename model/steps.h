// The calls of the step that the user would like to capture.
#pragma once

#include <vector>

#include "model/calls.h"
#include "model/memory.h"
#include "model/observers.h"
#include "model/streams.h"

namespace graphlint::model {

class Steps {
 public:
  Steps(const Calls& calls, Observers& observers, Streams& streams, const Memory& memory)
      : calls_(calls), observers_(observers), streams_(streams), memory_(memory) {}

  void on(const events::StepBegan& began);
  void on(const events::StepEnded& ended);
  void on(const events::StepOffered& offered) { observers_.notify(&Observer::on_step_offered, offered); }
  void on(const events::OptimiserUncapturable& optimiser) {
    observers_.notify(&Observer::on_uncapturable_optimiser, calls_.resolve(optimiser.call));
  }
  void on(const events::CaptureAsked& asked) {
    observers_.notify(&Observer::on_capture_asked, calls_.resolve({.stack = asked.stack}));
  }
  void on(const events::EventRecorded& recorded) {
    if (!open_.empty() && recorded.capture == events::CaptureId::kNone)
      note_event({}, recorded.stream, recorded.event, false);
  }
  void on(const events::EventAwaited& awaited) {
    if (!open_.empty() && awaited.capture == events::CaptureId::kNone)
      note_event(awaited.call, awaited.stream, awaited.event, true);
  }
  void on(const events::Released& /*released*/) {
    if (!open_.empty() && memory_.just_released())
      observers_.notify(&Observer::on_release_in_step, *memory_.just_released());
  }

  // Ends the calls that the process's end cut short.
  void finish();

  // The step that a call of the present event is part of, or null.
  [[nodiscard]] const Step* around(const Call& call) const;

 private:
  void note_event(events::Call call, events::StreamHandle stream, events::EventHandle event, bool is_wait);

  const Calls& calls_;
  Observers& observers_;
  Streams& streams_;
  const Memory& memory_;
  std::vector<Step> open_;
};

}  // namespace graphlint::model
