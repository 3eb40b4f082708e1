#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "analyzers/describe.h"
#include "analyzers/pinned_traffic.h"
#include "analyzers/rule.h"
#include "model/process.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "host-race",
    .level = Level::kError,
    .summary = "The CPU changes pinned memory that a launch, or the upload that feeds it, is still to read.",
    .what_happens =
        "A step computes with the next step's input, whenever the GPU lags behind the CPU. This finding points at the "
        "launch or the upload. If a kernel reads the memory in place it is a warning, given when the same bytes change "
        "under two launches in a row.",
    .why =
        "A copy from pinned memory reads it when the copy runs, not when it is issued. A replay takes the CPU so "
        "little time that it runs whole steps ahead, which it seldom does in eager mode.",
    .bug = R"(for batch in batches:
    staging.copy_(batch)  # the last replay may not have uploaded it yet
    graph.replay())",
    .fix = R"(for batch in batches:
    consumed.synchronize()
    staging.copy_(batch)
    graph.replay()
    consumed.record())",
    .stays_quiet =
        "Double buffering, and bytes that the GPU writes. Any change while work is pending that can arrange it with "
        "the CPU: a host function, a wait on a value, or a kernel that can poll or set a flag in host memory.",
};

// One range of pinned memory, and the latest work that reads it.
struct Read {
  model::AllocationRef buffer;
  model::Region region;
  model::Worker by;
  bool is_accounted_for = false;

  std::uint64_t changed_words = 0, changed_under = 0;  // of a kernel's: the last change, and that launch's number
};

struct Upload {
  Read read;
  model::Epoch epoch;
  model::AllocationRef target;
};

// What an executable does with memory that the host sees.
struct HostSide {
  std::vector<Read> reads;
  std::vector<std::pair<model::AllocationRef, model::Region>> writes;
  bool talks = false;
};

model::Epoch next_epoch(const model::Stream& stream, std::uint64_t steps = 1) {
  return {stream.clock.now().slot, stream.clock.now().tick + steps};
}

bool is_seen_by_host(const model::TouchesByAllocation::value_type& touched) {
  return touched.first->is_pinned() || touched.first->kind == model::MemoryKind::kManaged;
}

HostSide host_side_of(const model::Summary& summary) {
  HostSide side;
  for (const auto& touched : summary.touches) {
    if (!is_seen_by_host(touched)) continue;
    const model::AllocationRef& buffer = touched.first;
    for (const model::GraphTouches::Entry& entry : touched.second->entries) {
      side.talks |= can_talk_to_host(entry.worker, entry.touch, *buffer);
      if (!buffer->is_pinned()) continue;
      if (entry.touch.could_write()) side.writes.emplace_back(buffer, entry.touch.region);
      if (entry.touch.access == model::Access::kRead && entry.touch.certainty >= model::Certainty::kDeclared)
        side.reads.push_back({buffer, entry.touch.region, entry.worker});
    }
  }
  return side;
}

class HostRace final : public Rule {
 public:
  using Rule::Rule;

  void on_allocation(const model::Allocation& allocation) override { has_pinned_memory_ |= allocation.is_pinned(); }

  void on_work(const model::Work& work) override {
    if (!has_pinned_memory_) return;
    const model::Action& action = work.action;
    // The model takes a host function for finished at once, so this one lasts until the stream's next work has.
    if (action.can_signal() || action.waits_for_the_unseen())
      traffic_.note_talk({next_epoch(work.stream, action.kind == model::NodeKind::kHost ? 2 : 1), action.call.serial});
    const PinnedTraffic::Moment now{next_epoch(work.stream), action.call.serial};
    for (const model::Use& use : action.uses) {
      if (!use.allocation) continue;
      if (can_talk_to_host(action.worker(), use, *use.allocation)) traffic_.note_talk(now);
      if (!use.allocation->is_pinned()) {
        if (use.allocation->traffic.has_upload && use.access == model::Access::kRead) follow_upload(use, action);
      } else if (use.could_write()) {
        traffic_.note_write(*use.allocation, use.region, now);
      } else if (action.kind == model::NodeKind::kCopy) {
        note_upload(use, action, now.epoch);
      }
    }
  }

  void on_launch(const model::Launch& launch) override {
    if (!has_pinned_memory_) return;
    const model::Summary& summary = launch.executable.summary();
    if (launch.changes.graph || std::ranges::any_of(launch.changes.touches.added, is_seen_by_host) ||
        std::ranges::any_of(launch.changes.touches.dropped, is_seen_by_host))
      revise(launch.executable);
    if (launch.failed) return;
    const PinnedTraffic::Moment now{next_epoch(launch.stream), launch.call.serial};
    if (summary.can_signal || summary.waits_for_the_unseen) traffic_.note_talk(now);
    const auto side = sides_.find(&launch.executable);
    if (side == sides_.end()) return;
    if (side->second.talks) traffic_.note_talk(now);
    for (const auto& [buffer, region] : side->second.writes) traffic_.note_write(*buffer, region, now);
    for (Read& read : side->second.reads) read.is_accounted_for = is_traffic_pending(read);
  }

  void on_executable_retired(const model::Executable& executable, bool /*destroyed*/) override {
    sides_.erase(&executable);
  }

  void on_pinned_change(const model::PinnedChange& change) override {
    if (change.executable == nullptr) {
      if (const auto upload = uploads_.find(change.address); upload != uploads_.end()) judge(upload->second);
    } else if (const auto side = sides_.find(change.executable); side != sides_.end()) {
      for (Read& read : side->second.reads) {
        if (read.region.address == change.address && (read.by.kernel != nullptr) == (change.words != 0))
          return judge(read, *change.executable, change.words);
      }
    }
  }

 private:
  void revise(const model::Executable& executable) {
    HostSide side = host_side_of(executable.summary());
    if (!side.reads.empty() && !process_.facts().has(events::Capability::kPinnedContents))
      findings_.note_blind_spot("a graph reads pinned memory, which this trace's recorder did not watch for host-race");
    if (side.reads.empty() && side.writes.empty() && !side.talks) {
      sides_.erase(&executable);
    } else {
      sides_[&executable] = std::move(side);
    }
  }

  void note_upload(const model::Use& source, const model::Action& copy, model::Epoch epoch) {
    constexpr std::size_t kMostKept = 256;  // more than the recorder watches
    if (uploads_.size() == kMostKept) {
      std::vector<std::uint64_t> serials;
      for (const auto& [address, upload] : uploads_) serials.push_back(upload.read.by.call.serial);
      std::ranges::sort(serials);
      std::erase_if(uploads_,
                    [&](const auto& old) { return old.second.read.by.call.serial <= serials[kMostKept / 2]; });
    }
    Upload& upload = uploads_[source.region.address] = {{source.allocation, source.region, copy.worker()}, epoch, {}};
    upload.read.is_accounted_for = is_traffic_pending(upload.read);
    if (&source != &copy.uses.back()) upload.target = (&source)[1].allocation;  // each target follows its source
  }

  // An upload also feeds a graph through a temporary.
  void follow_upload(const model::Use& read, const model::Action& action) {
    if (read.allocation->has_users()) return;
    for (const model::Use& use : action.uses) {
      if (!use.allocation || !use.may_write() || !use.allocation->has_users()) continue;
      for (auto& [address, upload] : uploads_) {
        if (upload.target == read.allocation) upload.target = use.allocation;
      }
    }
  }

  [[nodiscard]] bool is_traffic_pending(const Read& read) const {
    return traffic_.is_pending(*read.buffer, read.region, process_.timeline());
  }

  // Another process can fill registered memory in the order of a shared event.
  [[nodiscard]] bool races(const Read& read, model::Epoch epoch, const model::Call& issued) const {
    return !process_.timeline().has_finished(epoch) && !read.is_accounted_for &&
           !traffic_.has_come_since(*read.buffer, read.region, issued.serial) &&
           !(read.buffer->kind == model::MemoryKind::kRegistered && process_.timeline().is_shared());
  }

  void judge(const Upload& upload) {
    const Read& read = upload.read;
    if (!upload.target || !upload.target->has_users() || !races(read, upload.epoch, read.by.call)) return;
    const std::vector<const model::Executable*> fed = upload.target->users();
    Sighting sighting{.level = Level::kError, .call = read.by.call, .buffer = read.buffer.get()};
    for (const model::Executable* executable : fed) sighting.ties.push_back(Tie::of(*executable));
    findings_.report(kInfo, sighting, [&] {
      return Finding{
          .message = "the CPU changed pinned memory that an upload was still to read",
          .label =
              fmt::format("{} uploads {} for {}", describe(read.by), extent_of(read.region), name_of(fed[0]->info())),
          .details = {changed(read), {"it goes to " + describe(*upload.target), upload.target->made}},
          .help = "record an event after the upload and wait for it before the next write, or use two buffers in turn",
          .picture = {.graph = fed[0]->snapshot(), .outside_work = {read.by}}};
    });
  }

  // A kernel may pick its slot of a ring, where no bytes change twice in a row.
  void judge(Read& read, const model::Executable& executable, std::uint64_t words) {
    const model::Executable::LastLaunch& launch = executable.last_launch;
    if (read.buffer->released || !races(read, launch.epoch, launch.call)) return;
    const bool is_again = std::exchange(read.changed_under, executable.launches) + 1 == executable.launches;
    if ((std::exchange(read.changed_words, words) & (is_again ? words : 0)) == 0 && words != 0) return;
    const Sighting sighting{.level = words != 0 ? Level::kWarning : Level::kError,
                            .call = launch.call,
                            .buffer = read.buffer.get(),
                            .kernels = {read.by.kernel},
                            .graph = &executable.info(),
                            .ties = {Tie::of(executable)}};
    findings_.report(kInfo, sighting, [&] {
      return Finding{
          .message = fmt::format("the CPU changed pinned memory that {} was still to read", name_of(executable.info())),
          .label = fmt::format("launch {} is made here", executable.launches),
          .details = {changed(read),
                      {fmt::format("{} at {} reads it", describe(read.by), where(read.by.call)), read.by.call}},
          .help = "record an event after the launch and wait for it before the next write, or use two buffers in turn",
          .picture = {.graph = executable.snapshot(), .nodes = {read.by.node}}};
    });
  }

  static Detail changed(const Read& read) {
    return {describe(*read.buffer) + " changed before the program had waited for that", read.buffer->made};
  }

  bool has_pinned_memory_ = false;
  PinnedTraffic traffic_;
  std::unordered_map<const model::Executable*, HostSide> sides_;
  std::unordered_map<model::Address, Upload> uploads_;
};

}  // namespace

const RuleEntry& host_race() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<HostRace>};
  return kEntry;
}

}  // namespace graphlint::analyzers
