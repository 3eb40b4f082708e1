// One intercepted call: forwards it, and logs its failure. A hook adds only what the call did if it succeeded.
#pragma once

#include <cuda.h>

#include <optional>

#include "recorder/core/log.h"
#include "recorder/cpu/processor.h"
#include "recorder/driver/bind.h"
#include "recorder/driver/queries.h"

namespace graphlint::recorder {

// What a call concerned, for the record of its failure.
struct Subject {
  CUstream stream = nullptr;
  CUevent event = nullptr;
  CUgraph graph = nullptr;
  CUgraphExec exec = nullptr;
  CUgraphNode node = nullptr;
  std::uint32_t reason = 0;
  std::optional<events::NodeKind> work{};
};

class DriverCall {
 public:
  // Must be the first thing that a hook does.
  explicit DriverCall(events::CallRole role, Subject subject = {});

  // True if the call succeeded and is being recorded.
  template <class... Arguments>
  bool forward(Arguments... arguments) {
    void* real = real_function();
    result_ = real != nullptr ? reinterpret_cast<CUresult (*)(Arguments...)>(real)(arguments...) : CUDA_ERROR_NOT_FOUND;
    recording_.keep_errno();
    return recording_ && result_ == CUDA_SUCCESS;
  }

  // What the hook returns. Logs a failure, with whatever the hook has learned about it by then.
  CUresult finish() {
    if (recording_ && result_ != CUDA_SUCCESS) log_failure();
    return result_;
  }

  [[nodiscard]] bool is_recorded() const { return static_cast<bool>(recording_); }

  // Names the default stream for what it is in this form of the call, and makes it the subject.
  CUstream on(CUstream stream);

  Subject& subject() { return subject_; }

  events::Call site();
  events::Call eager_site();

 private:
  void* real_function();
  events::NameId name();
  void log_failure();

  Binding& binding_ = *graphlint_current_binding;
  Recording recording_{Recording::Start::kIfNeeded};
  events::CallRole role_;
  Subject subject_;
  CUresult result_ = CUDA_SUCCESS;
  std::optional<events::StackId> stack_;
};

}  // namespace graphlint::recorder
