#include "recorder/driver/pinned_reads.h"

#include <algorithm>
#include <atomic>
#include <unordered_map>
#include <vector>

#include "recorder/core/log.h"
#include "recorder/core/stacks.h"
#include "recorder/driver/allocations.h"
#include "recorder/driver/nodes.h"
#include "recorder/driver/pinned_memory.h"
#include "recorder/driver/queries.h"

namespace graphlint::recorder::pinned_reads {
namespace {

using events::ExecHandle;
using events::PinnedMemoryChanged;
using events::Region;

constexpr std::size_t kMostReadsOfGraph = 32, kMostUploads = 64;

// A wait for something else tells nothing, and which those are is not known here.
constexpr unsigned kMostWaits = 8;

struct PinnedRead {
  events::Address address = 0;
  std::uint64_t size = 0;
  CUgraphNode node = nullptr;
  bool by_kernel = false;

  // Of the latest work that reads it.
  std::string sample{};
  events::StreamHandle stream{};
  unsigned waits_left = 0;  // while this is not 0, the sample counts

  [[nodiscard]] bool is_same(const PinnedRead& other) const {
    return address == other.address && size == other.size && by_kernel == other.by_kernel;
  }
};
using ReadList = std::vector<PinnedRead>;

struct AllReads {
  std::unordered_map<CUgraphNode, ReadList> of_node;
  std::unordered_map<ExecHandle, ReadList> of_exec;  // the eager uploads are those of no executable
  std::string sample;                                // kept for its room
};

// A thread looks only after its own work, since another's copy into the same bytes may not have been logged yet.
struct ThreadsReaders {
  std::vector<ExecHandle> execs;
};

constinit std::atomic<bool> any_node_reads = false;

// The rest of this namespace runs under the lock, up to collect().

std::uint64_t differing_words(std::string_view one, std::string_view other) {
  constexpr std::size_t kWord = PinnedMemoryChanged::kWordBytes;
  std::uint64_t words = 0;
  for (std::size_t at = 0; at < std::min<std::size_t>(one.size(), PinnedMemoryChanged::kWatchedBytes); at += kWord) {
    if (one.substr(at, kWord) != other.substr(at, kWord)) words |= std::uint64_t{1} << (at / kWord);
  }
  return words;
}

// Leaves the present sample in the read, and says whether there is one.
bool look_again(ExecHandle exec, PinnedRead& read) {
  std::string& now = process_state<AllReads>().sample;
  const bool is_readable = locked::sample_pinned(read.address, read.size, now);
  if (is_readable && read.waits_left != 0 && now != read.sample)
    locked::log(PinnedMemoryChanged{exec, read.address, read.by_kernel ? differing_words(now, read.sample) : 0});
  read.sample.swap(now);
  return is_readable;
}

void watch(ExecHandle exec, PinnedRead& read, events::StreamHandle stream) {
  read.waits_left = look_again(exec, read) ? kMostWaits : 0;
  read.stream = stream;
  std::vector<ExecHandle>& readers = thread_state<ThreadsReaders>().execs;
  if (std::ranges::find(readers, exec) != readers.end()) return;
  if (readers.size() == kMostUploads) readers.erase(readers.begin());
  readers.push_back(exec);
}

// Says whether any of them is still worth a look. A kernel may be polling its memory, which only the next launch shows.
bool look_before_wait(ExecHandle exec, ReadList& reads, const events::Synchronized& wait) {
  bool is_any_left = false;
  for (PinnedRead& read : reads) {
    if (read.waits_left == 0) continue;
    const bool is_over = wait.stream == read.stream || wait.context != events::ContextId::kNone;
    if (!read.by_kernel) read.waits_left = look_again(exec, read) ? read.waits_left - 1 : 0;
    if (is_over) read.waits_left = 0;
    is_any_left |= read.waits_left != 0;
  }
  return is_any_left;
}

// The uploads are kept from oldest to latest.
void watch_upload(const Region& source, events::StreamHandle stream) {
  ReadList& uploads = process_state<AllReads>().of_exec[ExecHandle::kNone];
  auto upload = std::ranges::find(uploads, source.address, &PinnedRead::address);
  if (upload == uploads.end())
    upload = uploads.size() < kMostUploads ? uploads.emplace(uploads.end()) : uploads.begin();
  std::rotate(upload, upload + 1, uploads.end());
  PinnedRead& latest = uploads.back();
  if (latest.address != source.address || latest.size != source.width) {
    if (latest.waits_left != 0) look_again(ExecHandle::kNone, latest);
    latest.waits_left = 0;
  }
  latest.address = source.address;
  latest.size = source.width;
  watch(ExecHandle::kNone, latest, stream);
}

// For a copy that has been forwarded, and not yet logged.
void forget_reads_of(const Region& written) {
  const events::Address end = written.address + (written.depth - 1) * written.slice_pitch +
                              (written.height - 1) * written.pitch + written.width;
  auto& of_exec = process_state<AllReads>().of_exec;
  for (const ExecHandle exec : thread_state<ThreadsReaders>().execs) {
    const auto reads = of_exec.find(exec);
    if (reads == of_exec.end()) continue;
    for (PinnedRead& read : reads->second) {
      if (read.address < end && written.address < read.address + read.size) read.waits_left = 0;
    }
  }
}

ReadList reads_in(CUgraphNode node, const events::Operation& operation) {
  ReadList reads;
  for (const Region& region : operation.regions) {
    if (region.direction == Region::Direction::kRead && locked::pinned_bytes_from(region.address) != 0)
      reads.push_back({region.address, region.width, node});
  }
  locked::for_each_whole_address(operation, [&](events::Address address) {
    if (const std::uint64_t size = std::min(locked::pinned_bytes_from(address), PinnedMemoryChanged::kWatchedBytes))
      reads.push_back({address, size, node, true});
  });
  return reads;
}

// A range that it reads as before keeps its sample.
void replace_reads(ExecHandle exec, const ReadList& wanted) {
  auto& of_exec = process_state<AllReads>().of_exec;
  auto earlier = of_exec.extract(exec);
  ReadList none, reads;
  ReadList& before = earlier ? earlier.mapped() : none;
  for (const PinnedRead& read : wanted) {
    const auto is_same = [&read](const PinnedRead& other) { return read.is_same(other); };
    if (std::ranges::any_of(reads, is_same)) continue;
    if (reads.size() == kMostReadsOfGraph) {
      locked::report_blind_spot("a graph reads more than 32 ranges of pinned memory, and the rest were not watched");
      break;
    }
    const auto kept = std::ranges::find_if(before, is_same);
    reads.push_back(kept != before.end() ? std::move(*kept) : read);
  }
  if (!reads.empty()) of_exec[exec] = std::move(reads);
}

void collect(CUgraph graph, ReadList& reads) {
  for (CUgraphNode node : nodes_of(graph)) {
    CUgraphNodeType type{};
    if (driver().node_type(node, &type) != CUDA_SUCCESS) continue;
    for (CUgraph inner : graphs_inside(node, type)) collect(inner, reads);
    const std::lock_guard lock(recorder_mutex());
    const auto& of_node = process_state<AllReads>().of_node;
    if (const auto own = of_node.find(node); own != of_node.end())
      reads.insert(reads.end(), own->second.begin(), own->second.end());
  }
}

}  // namespace

void on_node(CUgraphNode node, const events::Operation& operation, CUgraphExec exec) {
  if (!has_pinned_memory()) return;
  ReadList reads;
  if (exec != nullptr && operation.kind == events::NodeKind::kChildGraph && any_node_reads)
    collect(driver_graph(operation.graphs.front()), reads);
  const std::lock_guard lock(recorder_mutex());
  if (reads.empty()) reads = reads_in(node, operation);
  if (!reads.empty()) any_node_reads = true;
  AllReads& all = process_state<AllReads>();
  if (exec == nullptr) {
    reads.empty() ? static_cast<void>(all.of_node.erase(node)) : static_cast<void>(all.of_node[node] = reads);
    return;
  }
  for (PinnedRead& read : reads) read.node = node;
  if (const auto others = all.of_exec.find(handle_of(exec)); others != all.of_exec.end()) {
    for (const PinnedRead& other : others->second) {
      if (other.node != node) reads.push_back({other.address, other.size, other.node, other.by_kernel});
    }
  }
  replace_reads(handle_of(exec), reads);
}

void on_node_copied(CUgraphNode original, CUgraphNode copy) {
  if (!any_node_reads) return;
  const std::lock_guard lock(recorder_mutex());
  auto& of_node = process_state<AllReads>().of_node;
  of_node.erase(copy);
  if (!of_node.contains(original)) return;
  for (PinnedRead& read : of_node[copy] = of_node[original]) read.node = copy;
}

void on_graph_taken(CUgraphExec exec, CUgraph graph) {
  if (!any_node_reads) return;
  ReadList reads;
  collect(graph, reads);
  const std::lock_guard lock(recorder_mutex());
  replace_reads(handle_of(exec), reads);
}

void on_exec_destroyed(CUgraphExec exec) {
  if (!any_node_reads || exec == nullptr) return;
  const std::lock_guard lock(recorder_mutex());
  process_state<AllReads>().of_exec.erase(handle_of(exec));
}

void before_launch(CUgraphExec exec, CUstream stream) {
  if (!any_node_reads.load(std::memory_order_relaxed) || exec == nullptr) return;
  const std::lock_guard lock(recorder_mutex());
  auto& of_exec = process_state<AllReads>().of_exec;
  const auto reads = of_exec.find(handle_of(exec));
  if (reads == of_exec.end()) return;
  for (PinnedRead& read : reads->second) watch(reads->first, read, handle_of(stream));
}

void before_copy(const events::WorkIssued& copy) {
  if (!has_pinned_memory() || !do_graphs_exist()) return;
  bool may_wait = copy.synchronous_api;
  {
    const std::lock_guard lock(recorder_mutex());
    for (const Region& region : copy.regions) {
      if (region.space == Region::Space::kDevice) continue;
      const bool is_pinned = locked::pinned_bytes_from(region.address) != 0;
      if (region.direction == Region::Direction::kRead) {
        if (is_pinned) watch_upload(region, copy.stream);
      } else if (is_pinned) {
        forget_reads_of(region);
      } else {
        may_wait |= !is_near_allocation(region.address) || region.space == Region::Space::kHost;
      }
    }
  }
  if (may_wait) before_wait({});
}

void before_wait(const events::Synchronized& synchronized) {
  if (!has_pinned_memory()) return;
  std::vector<ExecHandle>& readers = thread_state<ThreadsReaders>().execs;
  if (readers.empty()) return;
  const std::lock_guard lock(recorder_mutex());
  auto& of_exec = process_state<AllReads>().of_exec;
  std::erase_if(readers, [&](ExecHandle exec) {
    const auto reads = of_exec.find(exec);
    return reads == of_exec.end() || !look_before_wait(exec, reads->second, synchronized);
  });
}

void before_context_ends() {
  const std::lock_guard lock(recorder_mutex());
  for (auto& [exec, reads] : process_state<AllReads>().of_exec) {
    for (PinnedRead& read : reads) read.waits_left = 0;
  }
}

}  // namespace graphlint::recorder::pinned_reads
