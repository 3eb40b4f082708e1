// The process itself, and its memory.
#include "model/process.h"

#include <algorithm>

namespace graphlint::model {
namespace {

void collect_blocks(const AllocationRef& allocation, std::vector<AllocationRef>& outermost_first) {
  outermost_first.push_back(allocation);
  if (!allocation->segment) return;
  for (const auto& [address, block] : allocation->segment->blocks) collect_blocks(block, outermost_first);
}

}  // namespace

Process::Process(ProcessFacts& facts, Symbols& symbols, const UserCode& user_code, std::uint32_t first_graph)
    : facts_(facts),
      symbols_(symbols),
      user_code_(user_code),
      hazards_(timeline_, [this](const Conflict& conflict) { notify(&Observer::on_conflict, conflict); }),
      first_graph_(first_graph) {}

void Process::note_blind_spot(const std::string& text, bool incomplete) {
  facts_.incomplete |= incomplete;
  constexpr std::size_t kMost = 100, kLongest = 400;
  if (facts_.blind_spots.size() < kMost) facts_.blind_spots.insert(text.substr(0, kLongest));
}

void Process::finish(events::ProcessEnded::How how) {
  if (pending_launch_) complete_launch(false);
  facts_.ending = how;
  const bool ran_to_its_end = how == events::ProcessEnded::How::kFinished;
  while (!captures_.empty()) {
    close_capture(captures_.begin()->first,
                  ran_to_its_end ? Capture::Ending::kNeverEnded : Capture::Ending::kProcessKilled);
  }
  for (GraphStore::Entry* entry : graphs_.outermost_graphs()) notify(&Observer::on_graph_retired, *entry->graph);

  std::vector<const Executable*> remaining;
  remaining.reserve(executables_.size());
  for (const auto& [handle, executable] : executables_) remaining.push_back(executable.get());
  std::ranges::sort(remaining, {}, [](const Executable* executable) { return executable->instantiated.serial; });
  for (const Executable* executable : remaining) notify(&Observer::on_executable_retired, *executable, false);

  if (facts_.last_launch) facts_.last_launch->finished = timeline_.has_finished(last_launch_epoch_);
  facts_.graphs_never_launched = facts_.graphs - std::min(facts_.graphs, graphs_put_to_use_);
  if (hazards_.has_skipped_any())
    note_blind_spot("a buffer had more than 64 unfinished accesses, and races with the oldest were not checked");
  notify(&Observer::on_process_end);
}

void Process::on(const events::Switched& switched) { place_ = {switched.thread, switched.context}; }

void Process::on(const events::ThreadEnded& ended) {
  last_released_.erase(ended.thread);
  timeline_.end_thread(ended.thread);
}

void Process::on(const events::BlindSpot& spot) { note_blind_spot(spot.text, spot.incomplete); }

void Process::on(const events::ContextDefined& context) {
  contexts_.push_back(context);
  timeline_.define_context(context.device);
}

void Process::on(const events::Allocated& allocated) {
  const AllocationRef allocation = memory_.allocate(allocated, call(allocated.call), place_.context);
  if (!allocation) return;
  if (allocation->kind == MemoryKind::kBlock && !captures_.empty()) attribute_to_capture(allocation);
  notify_interested(allocation_observers_, &Observer::on_allocation, *allocation);
}

// Autograd's threads allocate for a capture that another thread began.
void Process::attribute_to_capture(const AllocationRef& block) {
  Capture* capture = capture_of_this_thread();
  if (capture == nullptr && block->made.has(&Stack::in_backward_pass)) capture = &captures_.rbegin()->second;
  if (capture != nullptr && infers_pools_ && !block->pool && block->parent && !block->is_host()) {
    block->parent->leave_pool();
    block->pool = block->parent->pool = memory_.new_pool();
    block->parent->enter_pool();
    block->enter_pool();
  }
  if (!block->pool) return;
  if (capture == nullptr) capture = &captures_.rbegin()->second;
  block->produced_in = capture->number;
  if (capture->blocks.empty()) capture->pool_bytes_before = block->pool->live_bytes - block->size;
  capture->blocks.push_back(block);
  capture->peak_pool_bytes =
      std::max(capture->peak_pool_bytes,
               block->pool->live_bytes - std::min(block->pool->live_bytes, capture->pool_bytes_before));
  std::shared_ptr<PoolLease> lease = block->pool->lease.lock();
  if (!lease) block->pool->lease = lease = std::make_shared<PoolLease>();
  if (std::ranges::find(capture->leases, lease) == capture->leases.end()) capture->leases.push_back(lease);
}

void Process::on(const events::Released& released) {
  const Call made = call(released.call);
  if (released.kind == MemoryKind::kBlock || released.kind == MemoryKind::kHeap) {
    memory_.release(released, made);
    return;
  }
  AllocationRef outermost = memory_.find(released.address);
  while (outermost && outermost->parent) outermost = AllocationRef(outermost->parent);
  std::vector<AllocationRef>& undo = last_released_[place_.thread];
  undo.clear();
  if (outermost && released.kind != MemoryKind::kMapping && !outermost->released) collect_blocks(outermost, undo);

  // A stream-ordered free is work like any other, and must come after the work that uses the memory.
  if (released.stream != events::StreamHandle::kNone && outermost && outermost->begin == released.address) {
    work_.worker = {NodeKind::kFree, nullptr, made};
    work_.uses.assign(1, {{{outermost->begin, outermost->size}, Access::kWrite}, outermost});
    run_work(enter(released.stream));
  }
  memory_.release(released, made);
}

void Process::on(const events::PoolChanged& change) {
  using State = events::PoolChanged::State;
  if (change.state == State::kPrivate) memory_.pool(change.pool)->declared_private = true;
  if (change.state == State::kDestroyed) memory_.destroy_pool(change.pool, call(change.call));
  infers_pools_ |= change.state == State::kIdsUnavailable;
}

void Process::on(const events::ModuleUnloaded& unloaded) {
  if (const auto entry = modules_.extract(unloaded.module)) {
    entry.mapped()->released = call(unloaded.call);
    entry.mapped()->notify_users();
  }
}

void Process::on(const events::ContextDestroyed& destroyed) {
  timeline_.synchronize(destroyed.context);
  memory_.release_context(destroyed.context, call(destroyed.call));
}

void Process::on(const events::Named& named) {
  constexpr std::size_t kLongest = 256;
  const std::string name = named.name.substr(0, kLongest);
  if (const AllocationRef& buffer = memory_.find(named.buffer)) buffer->name = name;
  if (Executable* executable = find(events::ExecHandle{named.graph})) executable->info().name = name;
  if (auto* entry = graphs_.find(events::GraphHandle{named.graph}); entry != nullptr && entry->graph->info)
    entry->graph->info->name = name;
}

}  // namespace graphlint::model
