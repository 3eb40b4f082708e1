// Traces each failed call to its cause: a fault on the GPU, a capture, a bad handle, or the call itself.
#include <algorithm>
#include <utility>

#include "model/process.h"

namespace graphlint::model {
namespace {

using events::CallRole;
using events::Result;
using Status = events::CallFailed::CaptureState::Status;

// The errors after which the context is unusable, and which any later call may be the first to return.
bool is_device_fault(Result result) {
  const auto code = static_cast<std::uint32_t>(result);
  return code == 214 || code == 226 || code == 700 || code == 702 || code == 710 || (code >= 714 && code <= 719) ||
         code == 721;
}

bool is_capture_error(Result result) {
  return result >= Result::kCaptureUnsupported && result <= Result::kCaptureWrongThread;
}

bool takes_graph(CallRole role) {
  return role == CallRole::kInstantiate || role == CallRole::kMakeGraph || role == CallRole::kEditGraph;
}

bool takes_executable(CallRole role) {
  return role == CallRole::kUpdateExec || role == CallRole::kUseExec || role == CallRole::kLaunchGraph;
}

}  // namespace

void Process::on(const events::CallFailed& failed) {
  const bool is_pending_launch =
      pending_launch_ && failed.role == CallRole::kLaunchGraph && failed.exec == pending_launch_->exec;
  const bool launch_is_explained = pending_launch_ && complete_launch(is_pending_launch) && is_pending_launch;
  if (failed.role == CallRole::kRelease) {
    for (const AllocationRef& allocation : std::exchange(last_released_[place_.thread], {})) memory_.revive(allocation);
  }
  if (has_faulted_) return;

  const std::shared_ptr<Failure> failure = describe(failed);
  if (is_device_fault(failed.result)) return note_fault(*failure);
  const bool is_consequence =
      blame_capture(failed, failure) || launch_is_explained || blame_handle(failed, failure->call);
  if (is_consequence) {
    failure->explained = true;
  } else {
    notify(&Observer::on_failure, failure, find(failed.exec));
  }
  if (failed.role == CallRole::kInstantiate) left_executable_unset_ = failure;
  if (failed.role == CallRole::kBeginCapture || failed.role == CallRole::kEndCapture ||
      failed.role == CallRole::kMakeGraph) {
    left_graph_unset_ = failure;
  }
}

std::shared_ptr<Failure> Process::describe(const events::CallFailed& failed) {
  const std::string* result_name = symbols_.find(failed.result_name);
  auto failure = std::make_shared<Failure>(Failure{
      call(failed.call), failed.role, failed.result,
      result_name != nullptr ? *result_name : "error " + std::to_string(static_cast<std::uint32_t>(failed.result)),
      failed.reason});
  if (failed.stream != events::StreamHandle::kNone) failure->stream = timeline_.stream(failed.stream, place_).name;
  failure->on_capturing_thread = capture_of_this_thread() != nullptr;
  if (const auto event = events_.find(failed.event); event != events_.end())
    failure->on_captured_event = event->second.captured;

  GraphStore::Entry* entry = graphs_.find(failed.graph);
  const Executable* executable = find(failed.exec);
  if (const GraphStore::NodePlace* place = graphs_.find(failed.node)) {
    failure->node = place->node().id;
    if (entry == nullptr && executable == nullptr) entry = place->entry;
  }
  if (entry != nullptr && entry->outermost().graph->info) failure->graph = snapshot(*entry->outermost().graph);
  if (entry == nullptr && executable != nullptr) failure->graph = executable->snapshot();
  return failure;
}

void Process::note_fault(const Failure& failure) {
  has_faulted_ = true;
  Fault fault{failure, {}};
  const auto consider = [&](Executable& executable) {
    if (!timeline_.has_finished(executable.last_launch.epoch)) fault.pending.push_back(&executable);
  };
  for (const auto& [handle, executable] : executables_) consider(*executable);
  for (const auto& executable : destroyed_in_flight_) consider(*executable);
  std::ranges::sort(fault.pending, std::greater(),
                    [](const Executable* executable) { return executable->last_launch.call.serial; });
  fault.eager_work_pending =
      !std::ranges::all_of(last_eager_work_, [this](Epoch epoch) { return timeline_.has_finished(epoch); });
  notify(&Observer::on_fault, fault);
}

Capture* Process::capture_to_blame(const events::CallFailed& failed, const Failure& failure) {
  Capture* of_stream = capture_of_stream(failure.stream);
  if (of_stream != nullptr && (failed.role != CallRole::kQuery || is_capture_error(failed.result))) return of_stream;
  for (const auto& state : failed.captures) {
    const auto capture = captures_.find(state.capture);
    if (state.status != Status::kActive && capture != captures_.end() && !capture->second.is_broken())
      return &capture->second;
  }
  if (captures_.empty() || (!is_capture_error(failed.result) && failed.role != CallRole::kEndCapture)) return nullptr;
  if (const auto event = events_.find(failed.event); failure.on_captured_event) {
    const auto capture = captures_.find(event->second.capture);
    return capture != captures_.end() ? &capture->second : nullptr;
  }
  if (Capture* own = capture_of_this_thread()) return own;
  const auto global = std::find_if(captures_.rbegin(), captures_.rend(),
                                   [](const auto& open) { return open.second.mode == events::CaptureMode::kGlobal; });
  return &(global != captures_.rend() ? global : captures_.rbegin())->second;
}

// True if the failure now belongs to a capture, which is judged as a whole when it closes.
bool Process::blame_capture(const events::CallFailed& failed, const std::shared_ptr<Failure>& failure) {
  constexpr std::size_t kMostRefusals = 16;
  Capture* capture = capture_to_blame(failed, *failure);
  if (capture != nullptr) {
    failure->left_capture_valid = std::ranges::any_of(failed.captures, [&](const auto& state) {
      const auto open = captures_.find(state.capture);
      return state.status == Status::kActive && open != captures_.end() && &open->second == capture;
    });
    const bool is_harmless =
        failure->left_capture_valid && (failed.role == CallRole::kQuery || capture->failures.size() >= kMostRefusals);
    if (!capture->is_broken() && !is_harmless) {
      capture->failures.push_back(failure);
      for (auto& [id, other] : captures_) other.shares_a_fault |= &other != capture && !failure->left_capture_valid;
    }
  }
  for (const auto& state : failed.captures) {
    if (state.status == Status::kOver) close_capture(state.capture, Capture::Ending::kFailed);
  }
  // Ending a capture that failed to begin, or that has already failed, says nothing new.
  return capture != nullptr || (failed.role == CallRole::kEndCapture && left_graph_unset_);
}

bool Process::blame_handle(const events::CallFailed& failed, const Call& call) {
  const auto graph = static_cast<std::uint64_t>(failed.graph), executable = static_cast<std::uint64_t>(failed.exec);
  // A destruction was logged before it was tried, and its handle was judged then.
  if (call.entry_point != nullptr &&
      (*call.entry_point == "cuGraphDestroy" || *call.entry_point == "cuGraphExecDestroy")) {
    if (graphs_.find(failed.graph) != nullptr) return false;
    const std::uint64_t handle = graph | executable;
    if (handle != last_bad_handle_ && !tombstones_.contains(handle)) {
      report_bad_handle(failed.role == CallRole::kUseExec ? BadHandle::Kind::kExecutable : BadHandle::Kind::kGraph,
                        handle, call, true);
    }
    return true;
  }
  if (takes_executable(failed.role) && find(failed.exec) == nullptr) {
    // Trying to update a null executable, and instantiating when that fails, is an idiom.
    const bool is_first_try = executable == 0 && failed.role == CallRole::kUpdateExec && !left_executable_unset_;
    if (!is_first_try) report_bad_handle(BadHandle::Kind::kExecutable, executable, call, true);
    return true;
  }
  const bool names_graph = graph != 0 || failed.role == CallRole::kInstantiate || left_graph_unset_;
  if ((!takes_graph(failed.role) && failed.role != CallRole::kUpdateExec) || !names_graph ||
      graphs_.find(failed.graph) != nullptr)
    return false;
  if (graph == 0 && failed.node != events::NodeHandle::kNone && graphs_.find(failed.node) != nullptr) return false;
  report_bad_handle(BadHandle::Kind::kGraph, graph, call, true);
  return true;
}

void Process::report_bad_handle(BadHandle::Kind kind, std::uint64_t handle, const Call& use, bool driver_refused) {
  if (has_faulted_) return;
  BadHandle bad{kind, use, handle == 0};
  for (const auto* graveyard : {&older_tombstones_, &tombstones_}) {
    if (const auto tombstone = graveyard->find(handle); tombstone != graveyard->end()) {
      bad.destroyed = tombstone->second.destroyed;
      bad.graph = tombstone->second.graph;
    }
  }
  if (!bad.destroyed) {
    bad.left_unset_by =
        kind == BadHandle::Kind::kExecutable && left_executable_unset_ ? left_executable_unset_ : left_graph_unset_;
    const bool is_skipped =
        std::ranges::any_of(captures_, [](const auto& open) { return open.second.left_by || open.second.is_broken(); });
    if (is_skipped || (bad.left_unset_by && bad.left_unset_by->explained)) return;
    if (!driver_refused && !bad.is_null && !bad.left_unset_by)
      return note_blind_spot("a graph was made by a call that was not recorded");
  }
  last_bad_handle_ = handle;
  notify(&Observer::on_bad_handle, bad);
}

// Two generations bound the memory; a handle that old is reported as never created.
void Process::bury(std::uint64_t handle, Tombstone tombstone) {
  constexpr std::size_t kGeneration = 1 << 15;
  if (tombstones_.size() >= kGeneration) older_tombstones_ = std::exchange(tombstones_, {});
  tombstones_[handle] = std::move(tombstone);
}

}  // namespace graphlint::model
