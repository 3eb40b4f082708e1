// Work that runs at once, outside any graph.
#pragma once

#include <vector>

#include "model/actions.h"
#include "model/hazards.h"
#include "model/observers.h"

namespace graphlint::model {

class EagerWork {
 public:
  EagerWork(const Calls& calls, Observers& observers, Streams& streams, const Memory& memory, Actions& actions,
            Hazards& hazards)
      : calls_(calls),
        observers_(observers),
        streams_(streams),
        memory_(memory),
        actions_(actions),
        hazards_(hazards) {}

  void on(const events::KernelLaunched& launched) { run(actions_.eager(launched), streams_.enter(launched.stream)); }
  void on(const events::WorkIssued& issued);
  void on(const events::Released& released);
  void on(const events::Synchronized& synchronized) {
    if (synchronized.call.name != events::NameId::kNone) observers_.notify_wait(calls_.resolve(synchronized.call));
  }

  [[nodiscard]] bool is_pending() const;

  // False if all that is pending comes before this launch, is in its stream, or only seeds a graph's generator.
  [[nodiscard]] bool can_overlap(const Executable::LastLaunch& launch) const;

 private:
  void run(const Action& action, Stream& stream);
  void wait_as_copy_does(const Action& copy, bool is_synchronous, const Stream& stream, const Clock& before);

  const Calls& calls_;
  Observers& observers_;
  Streams& streams_;
  const Memory& memory_;
  Actions& actions_;
  Hazards& hazards_;

  struct Latest {
    Epoch any, of_program;  // the second leaves out what a framework does to its own state for graphs
  };
  std::vector<Latest> latest_;  // by stream slot
};

}  // namespace graphlint::model
