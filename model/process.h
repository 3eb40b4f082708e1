// What is true of one process after each event. Its parts own that state; this only routes events to them.
#pragma once

#include <cstdint>
#include <map>

#include "model/failures.h"
#include "model/measurements.h"
#include "model/progress.h"
#include "model/steps.h"
#include "model/tests.h"
#include "model/values.h"

namespace graphlint::model {

class Process {
 public:
  // Its graphs are numbered from `first_graph`.
  Process(ProcessFacts& facts, Symbols& symbols, const UserCode& user_code, std::uint32_t first_graph);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  void add_observer(Observer& observer) { observers_.add(observer); }

  [[nodiscard]] const Memory& memory() const { return memory_; }
  [[nodiscard]] const Timeline& timeline() const { return streams_.timeline(); }
  [[nodiscard]] const std::map<events::CaptureId, Capture>& open_captures() const { return captures_.open(); }
  [[nodiscard]] const Progress& progress() const { return progress_; }
  [[nodiscard]] const EagerWork& eager_work() const { return eager_work_; }
  [[nodiscard]] const Steps& steps() const { return steps_; }
  [[nodiscard]] const Tests& tests() const { return tests_; }
  [[nodiscard]] const ProcessFacts& facts() const { return facts_; }

  // Takes every event between ProcessStarted and ProcessEnded, less those that trace::Outcomes leaves out, and each
  // CallFailed as a FailedCall. Every part that has an `on` for it gets it, in this order.
  template <class Event>
  void apply(const Event& event) {
    calls_.begin_event();
    route(event, calls_, operators_, handles_, eager_work_, streams_, memory_, hazards_, actions_, graphs_, captures_,
          executables_, markers_, progress_, values_, measurements_, steps_, failures_, tests_);
  }
  void apply(const events::BlindSpot& spot) { facts_.note_blind_spot(spot.text, spot.incomplete); }
  void finish(const events::ProcessEnded& ended);

 private:
  template <class Part, class Event>
  static constexpr bool kHandles = requires(Part& part, const Event& event) {
    part.on(event);
  };

  template <class Event, class... Parts>
  static void route(const Event& event, Parts&... parts) {
    static_assert((kHandles<Parts, Event> || ...), "no part of the model handles this event");
    const auto deliver = [&event]<class Part>(Part& part) {
      if constexpr (kHandles<Part, Event>) part.on(event);
    };
    (deliver(parts), ...);
  }

  // Each may use only those above it.
  ProcessFacts& facts_;
  Observers observers_;
  Calls calls_;
  Tests tests_{calls_};
  Operators operators_;
  Streams streams_{calls_};
  Memory memory_{calls_, observers_};
  Hazards hazards_{streams_.timeline(), memory_, observers_};
  Actions actions_{facts_, calls_, operators_, memory_, streams_};
  EagerWork eager_work_{calls_, observers_, streams_, memory_, actions_, hazards_};
  Graphs graphs_;
  Captures captures_{calls_, observers_, streams_, memory_, graphs_};
  Executables executables_{facts_, calls_, observers_, streams_, memory_, actions_, hazards_, graphs_};
  Markers markers_{graphs_, executables_};
  Progress progress_{facts_, markers_};
  Values values_{facts_, calls_, observers_, actions_, executables_, markers_};
  Measurements measurements_{facts_, calls_, observers_, streams_, memory_, actions_, executables_};
  Steps steps_{calls_, observers_, streams_, memory_};
  Handles handles_{facts_, calls_, observers_, graphs_, captures_, executables_};
  Failures failures_{calls_, operators_, observers_, streams_, eager_work_, graphs_, captures_, executables_, handles_};
};

}  // namespace graphlint::model
