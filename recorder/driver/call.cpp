#include "recorder/driver/call.h"

#include "recorder/core/python.h"
#include "recorder/core/stacks.h"
#include "recorder/driver/captures.h"
#include "recorder/driver/contexts.h"
#include "recorder/driver/error_log.h"
#include "recorder/driver/listeners.h"

namespace graphlint::recorder {

// The hottest calls name a stream, which has its own context; on() asks for the current one only if they do not.
DriverCall::DriverCall(events::CallRole role, Subject subject) : role_(role), subject_(subject) {
  using enum events::CallRole;
  const bool names_stream = role == kLaunchGraph || (role == kWork && !any_capture_is_open());
  if (recording_ && role != kQuery && !names_stream) refresh_current_context();
}

CUstream DriverCall::on(CUstream stream) {
  if (stream == nullptr) stream = binding_.per_thread_stream ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
  if (recording_ && (stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD)) refresh_current_context();
  return subject_.stream = stream;
}

void* DriverCall::real_function() {
  void* real = binding_.real.load(std::memory_order_relaxed);
  return real != nullptr ? real : binding_.real = next_driver_definition(binding_.symbol);
}

events::NameId DriverCall::name() {
  const events::NameId known = binding_.name_id.load(std::memory_order_acquire);
  return known != events::NameId::kNone ? known : binding_.name_id = intern(binding_.name);
}

events::Call DriverCall::site() {
  if (!stack_) stack_ = current_stack();
  return {name(), *stack_};
}

events::Call DriverCall::eager_site() { return {name(), stack_if_useful()}; }

void DriverCall::log_failure() {
  if (result_ == CUDA_ERROR_NOT_READY || result_ == CUDA_ERROR_DEINITIALIZED) return;
  if (role_ == events::CallRole::kQuery && !any_capture_is_open()) return;
  std::string reason = reason_for_failure(binding_.name, result_);  // before our own questions can add to that log
  const char* result_name = nullptr;
  driver().error_name(result_, &result_name);
  listeners::on_work();
  listeners::on_failure(result_);
  log(events::CallFailed{
      .call = site(),
      .role = role_,
      .result = static_cast<events::Result>(result_),
      .result_name = result_name != nullptr ? intern(result_name) : events::NameId::kNone,
      .stream = handle_of(subject_.stream),
      .event = handle_of(subject_.event),
      .graph = handle_of(subject_.graph),
      .exec = handle_of(subject_.exec),
      .node = handle_of(subject_.node),
      .reason = subject_.reason,
      .captures = poll_open_captures(role_ == events::CallRole::kEndCapture ? subject_.stream : nullptr),
      .work = subject_.work ? std::vector{*subject_.work} : std::vector<events::NodeKind>{},
      .driver_message = std::move(reason),
      .by_collector = python::is_collecting()});
}

}  // namespace graphlint::recorder
