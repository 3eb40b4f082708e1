// Joins the footprints probe's answers to the work that they are about.
#pragma once

#include <unordered_map>

#include "model/executables.h"
#include "model/stored_pointers.h"

namespace graphlint::model {

class Measurements {
 public:
  Measurements(ProcessFacts& facts, const Calls& calls, Observers& observers, Streams& streams, const Memory& memory,
               const Actions& actions, const Executables& executables)
      : facts_(facts),
        calls_(calls),
        observers_(observers),
        streams_(streams),
        memory_(memory),
        actions_(actions),
        executables_(executables) {}

  void on(const events::KernelLaunched& launched) {
    if (is_wanted_) latest_kernels_[calls_.thread()] = take_eager_work(launched.stream);
  }
  // A copy's or a memset's bytes are known without measuring.
  void on(const events::WorkIssued& issued) {
    if (is_wanted_ && !issued.regions.empty()) announce(take_eager_work(issued.stream));
  }
  void on(const events::Released& /*released*/) {
    if (is_wanted_) pointers_.note_release(memory_.just_released());
  }
  void on(const events::ThreadEnded& ended) { latest_kernels_.erase(ended.thread); }
  void on(const events::FootprintsSeen& seen);

 private:
  Measurement take_eager_work(events::StreamHandle handle);
  void add_kernel(const Node& node, const events::KernelFootprint& footprint, Measurement& measurement);
  void measure_launch(const Executable& executable, const events::FootprintsSeen& seen);
  void announce(Measurement measurement);

  ProcessFacts& facts_;
  const Calls& calls_;
  Observers& observers_;
  Streams& streams_;
  const Memory& memory_;
  const Actions& actions_;
  const Executables& executables_;
  bool is_wanted_ = facts_.has(events::Probe::kFootprints);
  StoredPointers pointers_{memory_};
  std::unordered_map<events::ThreadId, Measurement> latest_kernels_;
};

}  // namespace graphlint::model
