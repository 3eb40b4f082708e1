#include "analyzers/catalogue.h"

#include <algorithm>
#include <unordered_set>

namespace graphlint::analyzers {
namespace {

using model::Access;

std::uint64_t peak_of_allocation_nodes(const model::Graph& graph) {
  std::uint64_t now = 0, peak = 0;
  model::for_each_node(graph, [&](const model::Node& node) {
    if (!node.action->allocation) return;
    const std::uint64_t size = node.action->allocation->size;
    now += node.action->kind == model::NodeKind::kAllocation ? size : -std::min(now, size);
    peak = std::max(peak, now);
  });
  return peak;
}

template <class Entry>
void keep_latest(std::array<const Entry*, 2>& latest, const Entry* entry) {
  for (const Entry*& kept : latest) {
    if (entry != nullptr && (kept == nullptr || kept->last_launch < entry->last_launch)) std::swap(kept, entry);
  }
}

template <class Entry>
const Entry* other_than(const std::array<const Entry*, 2>& latest, const Entry& entry) {
  return latest[0] != &entry ? latest[0] : latest[1];
}

}  // namespace

void Catalogue::on_work(const model::Work& work) {
  if (work.action.kind == model::NodeKind::kFree) return;
  upkeep_.on_work(work.action);
  for (const model::Use& use : work.action.uses) {
    if (!use.allocation || use.certainty == model::Certainty::kPadding) continue;
    Traffic& traffic = traffic_of(use.allocation);
    if (use.access != Access::kWrite) traffic.last_read = work.action.call.serial;
    if (use.access <= Access::kRead) continue;
    // A use of unknown direction may have refreshed an input, but is no reason to name a writer.
    if (use.may_write()) traffic.last_writer = work.action.worker();
    if (use.access == Access::kWrite) traffic.last_certain_write = work.action.call.serial;
    for (Entry* entry : traffic.awaiting_refresh)
      entry->first_refresh.try_emplace(use.allocation->number, work.action.call.serial);
    traffic.awaiting_refresh.clear();
  }
}

void Catalogue::on_capture_closed(const model::Capture& capture) {
  upkeep_.on_capture();
  GraphRecord& record = entries_[capture.graph->info->number].record;
  record.memory.own_peak_bytes = std::max(record.memory.own_peak_bytes, capture.peak_pool_bytes);
  if (capture.ending == model::Capture::Ending::kEnded) return;
  record.capture_failed = true;
  if (capture.is_broken()) record.breaking_call = capture.failures.back().call;
  if (capture.left_by && capture.ending != model::Capture::Ending::kFailed) record.breaking_call = *capture.left_by;
}

void Catalogue::on_graph_retired(const model::Graph& graph) {
  GraphRecord& record = entries_[graph.info->number].record;
  if (!record.graph) record.graph = model::snapshot(graph);
}

void Catalogue::on_launch(const model::Launch& launch) {
  if (launch.failed) return;
  Entry& entry = entries_[launch.executable.info().number];
  const model::Summary& summary = launch.executable.summary();
  upkeep_.on_launch(launch, entry.record.upkeep);
  if (entry.first_launch == 0) entry.first_launch = launch.call.serial;
  entry.last_launch = launch.call.serial;
  entry.last_launch_call = launch.call;
  entry.record.memory.pools.clear();
  for (const auto& [pool, is_private, ignored] : summary.pools) {
    if (is_private) entry.record.memory.pools.push_back({pool->number, pool->reserved_bytes, pool->live_bytes});
  }
  for (const auto& [allocation, touches] : launch.changes.touches.added) {
    std::vector<Entry*>& awaiting = traffic_of(allocation).awaiting_refresh;
    if (awaiting.empty() || awaiting.back() != &entry) awaiting.push_back(&entry);
  }
}

void Catalogue::on_executable_retired(const model::Executable& executable, bool /*destroyed*/) {
  Entry& entry = entries_[executable.info().number];
  if (entry.shows_a_launched_executable && executable.launches == 0) return;
  entry.shows_a_launched_executable = executable.launches != 0;
  entry.record.instantiated = true;
  entry.record.graph = executable.snapshot();
}

std::vector<GraphRecord> Catalogue::take() {
  std::erase_if(entries_, [](const auto& entry) { return !entry.second.record.graph; });
  for (auto& [number, entry] : entries_) list_buffers(entry);
  for (auto& [number, entry] : entries_) mark_buffers(entry);
  std::vector<GraphRecord> records;
  records.reserve(entries_.size());
  for (auto& [number, entry] : entries_) records.push_back(std::move(entry.record));
  return records;
}

Catalogue::Traffic& Catalogue::traffic_of(const model::AllocationRef& allocation) {
  if (traffic_.size() >= next_sweep_) {
    std::erase_if(traffic_, [](const auto& entry) { return entry.second.allocation.expired(); });
    next_sweep_ = 2 * traffic_.size() + 1024;
  }
  Traffic& traffic = traffic_[allocation->number];
  if (traffic.allocation.expired()) traffic.allocation = allocation;
  return traffic;
}

void Catalogue::list_buffers(Entry& entry) {
  const model::Graph& graph = *entry.record.graph;
  GraphMemory& memory = entry.record.memory;
  memory.own_peak_bytes += peak_of_allocation_nodes(graph);
  std::unordered_set<model::CaptureNumber> captures;
  model::for_each_node(graph, [&captures](const model::Node& node) { captures.insert(node.action->capture); });
  captures.erase(model::CaptureNumber::kNone);

  std::unordered_map<std::uint64_t, std::size_t> index;
  model::for_each_use(graph, [&](const model::Node& node, const model::Use& use) {
    if (!use.allocation || use.certainty == model::Certainty::kPadding) return;
    const model::Allocation& allocation = *use.allocation;
    const auto& own_memory = allocation.graph_memory;
    const bool is_own =
        own_memory ? own_memory->owner == graph.info->number : captures.contains(allocation.produced_in);
    const auto& pool = allocation.pool;
    if (is_own && pool &&
        std::ranges::find(memory.pools, pool->number, &GraphMemory::PoolUse::number) == memory.pools.end()) {
      memory.pools.push_back({pool->number, pool->reserved_bytes, pool->live_bytes});  // it was never launched
    }
    if (is_own && (own_memory ? own_memory->freed_by_owner : !allocation.outlived_capture)) return;
    const auto [known, is_new] = index.try_emplace(allocation.number, memory.buffers.size());
    if (is_new)
      memory.buffers.push_back({.allocation = use.allocation, .nodes = {}, .is_own = is_own, .last_writer = {}});
    if (is_new && !is_own && !allocation.is_pageable()) memory.outside_bytes += allocation.backed_bytes();
    GraphBuffer& buffer = memory.buffers[known->second];
    buffer.direction = is_new ? direction_of(use.access) : combined(buffer.direction, direction_of(use.access));
    if (buffer.nodes.empty() || buffer.nodes.back() != node.id) buffer.nodes.push_back(node.id);
    buffer.is_input |= is_own ? use.access == Access::kRead : !use.may_write();
    buffer.is_output |= is_own || use.access != Access::kRead;
  });
  if (entry.last_launch == 0) return;
  for (const GraphBuffer& buffer : memory.buffers) {
    Traffic& traffic = traffic_[buffer.allocation->number];
    if (buffer.is_own || buffer.direction >= Direction::kMayWrite) keep_latest(traffic.writers, &std::as_const(entry));
    if (buffer.is_output) keep_latest(traffic.possible_writers, &std::as_const(entry));
    if (buffer.is_input) keep_latest(traffic.readers, &std::as_const(entry));
  }
}

void Catalogue::mark_buffers(Entry& entry) {
  for (GraphBuffer& buffer : entry.record.memory.buffers) {
    const Traffic& traffic = traffic_[buffer.allocation->number];
    const Entry* writer = other_than(traffic.writers, entry);
    const Entry* refresher = other_than(traffic.possible_writers, entry);
    const Entry* reader = other_than(traffic.readers, entry);
    buffer.last_writer = traffic.last_writer;
    if (writer != nullptr && (!traffic.last_writer || traffic.last_writer->call.serial < writer->last_launch)) {
      buffer.last_writer = model::Worker::launch_of(writer->record.graph->info->number, writer->last_launch_call);
    }
    buffer.is_rewritten = entry.first_launch != 0 && traffic.last_certain_write > entry.first_launch;
    // The CPU reads and writes host and managed memory unseen.
    if (entry.last_launch == 0 || buffer.allocation->is_host() ||
        buffer.allocation->kind == model::MemoryKind::kManaged)
      continue;
    const auto refresh = entry.first_refresh.find(buffer.allocation->number);
    const bool refreshed = (refresh != entry.first_refresh.end() && refresh->second < entry.last_launch) ||
                           (refresher != nullptr && refresher->last_launch > entry.first_launch &&
                            refresher->first_launch < entry.last_launch);
    const bool read =
        traffic.last_read > entry.first_launch || (reader != nullptr && reader->last_launch > entry.first_launch);
    buffer.never_refreshed =
        buffer.is_input && !buffer.is_output && entry.last_launch != entry.first_launch && !refreshed;
    buffer.never_read = buffer.is_output && !buffer.is_input && !read;
  }
}

}  // namespace graphlint::analyzers
