// Traces each failed call to its cause: a fault on the GPU, a capture, a bad handle, or the call itself.
#pragma once

#include "model/eager_work.h"
#include "model/handles.h"

namespace graphlint::model {

class Failures {
 public:
  Failures(const Calls& calls, const Operators& operators, Observers& observers, Streams& streams,
           const EagerWork& eager_work, const Graphs& graphs, Captures& captures, Executables& executables,
           Handles& handles)
      : calls_(calls),
        operators_(operators),
        observers_(observers),
        streams_(streams),
        eager_work_(eager_work),
        graphs_(graphs),
        captures_(captures),
        executables_(executables),
        handles_(handles) {}

  void on(const FailedCall& call);

  // From then on every call fails, and none of them for a reason of its own.
  [[nodiscard]] bool has_faulted() const { return has_faulted_; }

 private:
  Failure describe(const FailedCall& call);
  void note_fault(const FailedCall& call);

  const Calls& calls_;
  const Operators& operators_;
  Observers& observers_;
  Streams& streams_;
  const EagerWork& eager_work_;
  const Graphs& graphs_;
  Captures& captures_;
  Executables& executables_;
  Handles& handles_;
  bool has_faulted_ = false;
};

}  // namespace graphlint::model
