// Finds the obstacles that show within one call of the step.
#pragma once

#include <functional>
#include <optional>

#include "analyzers/steps/obstacle.h"
#include "analyzers/steps/step_log.h"

namespace graphlint::analyzers {

// One of these follows each call. It marks the logged actions at which the host learns something.
class Refusals {
 public:
  using Sink = std::function<void(Obstacle obstacle)>;

  Refusals(StepLog& log, Sink sink) : log_(log), sink_(std::move(sink)) {}

  // After it has been logged.
  void on_work(const model::Work& work);
  void on_wait(const model::Call& call, std::size_t line);
  void on_allocation(const model::Allocation& allocation);
  void on_release(const model::Allocation& allocation);
  void on_host_effect(const model::HostEffect& effect);
  void on_capture_asked(const model::Call& call) { question_ = call; }
  void on_uncapturable_optimiser(const model::Call& call);

  // A framework's work all ran on the legacy stream, where that of an extension which ignores streams does not show.
  [[nodiscard]] bool may_hide_legacy_work() const { return may_hide_legacy_work_; }

 private:
  struct HostCopy {
    bool is_download = false, is_reported = false;
    std::string extent;
    StepAction::Lesson lesson{};
  };

  void check_stream(const model::Work& work);
  void check_copy(const model::Action& copy);
  void report_download(const model::Worker& worker);
  void report_wait(Obstacle obstacle);

  StepLog& log_;
  Sink sink_;
  model::Call question_;                // the latest, of whether there is a capture
  std::optional<HostCopy> copy_;        // that the latest work was
  bool framework_is_on_legacy_ = true;  // as far as its latest work shows
  bool has_shape_from_data_ = false, has_uncapturable_optimiser_ = false, may_hide_legacy_work_ = false;
};

}  // namespace graphlint::analyzers
