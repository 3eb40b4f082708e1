#include "model/failures.h"

namespace graphlint::model {

void Failures::on(const FailedCall& call) {
  const events::CallFailed& failed = call.logged;
  if (!has_faulted_ && is_device_fault(failed.result)) return note_fault(call);
  if (failed.role == events::CallRole::kLaunchGraph)
    executables_.launch({failed.call, failed.exec, failed.stream}, Executables::Outcome::kRefused);
  if (has_faulted_) return;

  Failure failure = describe(call);
  const bool is_taken = captures_.take(failed, failure) || handles_.take(failed, failure);
  if (!is_taken) observers_.notify(&Observer::on_failure, failure, executables_.find(failed.exec));
  handles_.note_unset(failure, is_taken);
}

Failure Failures::describe(const FailedCall& call) {
  constexpr std::size_t kLongestMessage = 400;
  const events::CallFailed& failed = call.logged;
  const std::string* result_name = calls_.symbols().find(failed.result_name);
  const Streams::Event* event = streams_.find(failed.event);
  Failure failure{
      .call = calls_.resolve(failed.call),
      .role = failed.role,
      .work = failed.work.empty() ? std::nullopt : std::optional(failed.work.front()),
      .is_destruction =
          call.withdrawn_kind == events::GraphDestroyed::kKind || call.withdrawn_kind == events::ExecDestroyed::kKind,
      .scope = operators_.scope(),
      .by_collector = failed.by_collector,
      .result = failed.result,
      .result_name =
          result_name != nullptr ? *result_name : "error " + std::to_string(static_cast<std::uint32_t>(failed.result)),
      .driver_message = failed.driver_message.substr(0, kLongestMessage),
      .reason = failed.reason,
      .thread = calls_.thread(),
      .stream = failed.stream != events::StreamHandle::kNone ? streams_.name_of(failed.stream) : StreamName{},
      .on_capturing_thread = captures_.is_capturing(calls_.thread()),
      .on_captured_event = event != nullptr && event->capture != events::CaptureId::kNone};

  const Graphs::Entry* entry = graphs_.find(failed.graph);
  const Executable* executable = executables_.find(failed.exec);
  if (const GraphStore::NodePlace* place = graphs_.find(failed.node)) {
    failure.node = place->node().id;
    if (entry == nullptr && executable == nullptr) entry = place->entry;
  }
  if (entry != nullptr && entry->outermost().graph->info) failure.graph = snapshot(*entry->outermost().graph);
  if (entry == nullptr && executable != nullptr) failure.graph = executable->snapshot();
  return failure;
}

void Failures::note_fault(const FailedCall& call) {
  has_faulted_ = true;
  handles_.stop();
  const events::CallFailed& failed = call.logged;
  const Failure failure = describe(call);
  Fault fault{failure, {}};
  // Where launches block, each has ended before the next call.
  if (calls_.context() == nullptr || !calls_.context()->launches_block) {
    fault.pending = executables_.pending();
    fault.eager_work_pending = eager_work_.is_pending();
  }
  if (const Executable* executable = executables_.find(failed.exec);
      executable != nullptr && failed.role == events::CallRole::kLaunchGraph) {
    const bool is_its_own = fault.pending.empty() && !fault.eager_work_pending;
    executables_.launch({failed.call, failed.exec, failed.stream}, Executables::Outcome{is_its_own});
    if (is_its_own) fault.pending = {executable};
  }
  observers_.notify(&Observer::on_fault, fault);
}

}  // namespace graphlint::model
