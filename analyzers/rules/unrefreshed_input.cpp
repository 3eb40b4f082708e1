// What one run shows of this fault. A comparison with a reference reports the rest under the same id.
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "analyzers/describe.h"
#include "analyzers/rule.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "unrefreshed-input",
    .level = Level::kError,
    .summary = "A graph goes on reading an old buffer, while its new input is in another.",
    .what_happens =
        "Launches compute from old data, and nothing fails, because the old buffer is still alive. This finding points "
        "at the line that makes the new data. From one run it is a warning, given if the line that filled the input "
        "goes on filling buffers of its size that nothing reads; a note if it also fills some that are read. With "
        "--against it is an error, whichever line makes the data and whatever else reads it.",
    .why = "A graph reads the addresses of its capture. Binding a name to a new tensor does not change them.",
    .bug = R"code(for batch in batches:
    x = load(batch)  # the graph was captured with an earlier x
    graph.replay())code",
    .fix = R"code(for batch in batches:
    x.copy_(load(batch))
    graph.replay())code",
    .stays_quiet =
        "Weights and constants, and benchmarks that replay the same input. If the old buffer was freed, stale-address "
        "explains it.",
};

// Another graph's input may be as stale as this one's.
bool is_for_eager_work(const model::AllocationRef& buffer) { return buffer->traffic.is_read && !buffer->has_users(); }

struct Fill {
  model::AllocationRef buffer;
  model::Worker by;
  std::vector<model::AllocationRef> siblings{};  // that the line filled next, before another launch

  [[nodiscard]] bool is_read_eagerly() const { return is_for_eager_work(buffer); }
  [[nodiscard]] bool has_read_sibling() const { return std::ranges::any_of(siblings, is_for_eager_work); }
};

// One line that has filled a graph's input, and what it has filled since, of the same size.
struct Source {
  static constexpr std::size_t kMostRecent = 64;

  std::deque<Fill> recent;
  std::uint64_t earlier_unread = 0;
  std::uint64_t launches_at_last_fill = 0;
  bool serves_other_work = false;

  void add(Fill fill) {
    recent.push_back(std::move(fill));
    if (recent.size() <= kMostRecent) return;
    serves_other_work = recent.front().is_read_eagerly();
    earlier_unread += recent.front().buffer->traffic.is_read ? 0 : 1;
    serves_other_work ? recent.clear() : recent.pop_front();
  }
  void add_sibling(const model::AllocationRef& buffer) {
    constexpr std::size_t kMostSiblings = 8;
    if (!recent.empty() && recent.back().siblings.size() < kMostSiblings) recent.back().siblings.push_back(buffer);
  }
  [[nodiscard]] std::uint64_t count() const { return earlier_unread + recent.size(); }
};

// Eager work in Python has no stack before the first graph, but the block that it fills has.
const model::Frame* line_of(const model::Stack* filler, const model::Allocation& buffer) {
  return filler != nullptr ? model::Call{.stack = filler}.location() : buffer.made.location();
}

class UnrefreshedInput final : public Rule {
 public:
  using Rule::Rule;

  void on_launch(const model::Launch& launch) override {
    if (launch.failed) return;
    ++launches_;
    if (launch.executable.launches != 0) return;
    for (const auto& [buffer, touches] : launch.changes.touches.added) {
      if (buffer->last_filled.serial == 0 || buffer->is_weight || buffer->is_host() || buffer->is_arena() ||
          buffer->kind == model::MemoryKind::kManaged)
        continue;
      const model::GraphTouches::Entry* read = touches->only_read_by();
      const model::Frame* line = read != nullptr ? line_of(buffer->last_filled.stack, *buffer) : nullptr;
      if (line == nullptr || line->owner != model::Frame::Owner::kUser) continue;
      Source& source = sources_[buffer->size][line];
      inputs_[&launch.executable].push_back({buffer, read->worker, &source, source.count(), launch.call.serial});
    }
  }

  void on_work(const model::Work& work) override {
    if (sources_.empty() || work.action.kind == model::NodeKind::kFree) return;
    for (const model::Use& use : work.action.uses) {
      if (!use.allocation || use.allocation->traffic.is_read || !use.could_write()) continue;
      const auto of_size = sources_.find(use.allocation->size);
      if (of_size == sources_.end()) continue;
      const auto found = of_size->second.find(line_of(work.action.call.stack, *use.allocation));
      if (found == of_size->second.end() || found->second.serves_other_work) continue;
      if (std::exchange(found->second.launches_at_last_fill, launches_) != launches_) {
        found->second.add({use.allocation, work.action.worker()});
      } else {
        found->second.add_sibling(use.allocation);
      }
    }
  }

  void on_executable_retired(const model::Executable& executable, bool /*destroyed*/) override {
    const auto inputs = inputs_.extract(&executable);
    if (!inputs || executable.launches < 3) return;
    for (const Input& input : inputs.mapped()) {
      if (is_left_alone(input, executable) && !input.source->serves_other_work) judge(input, executable);
    }
  }

 private:
  struct Input {
    model::AllocationRef buffer;
    model::Worker reader;
    const Source* source = nullptr;
    std::uint64_t fills_before = 0, first_launch = 0;
  };

  static bool is_left_alone(const Input& input, const model::Executable& executable) {
    const model::Allocation& buffer = *input.buffer;
    return buffer.last_filled.serial < input.first_launch && !buffer.is_written_by_launch &&
           (!buffer.released || buffer.released->serial > executable.last_launch.call.serial) &&
           executable.summary().touches.contains(input.buffer);
  }

  // It takes an unread buffer for every other launch.
  void judge(const Input& input, const model::Executable& executable) {
    const Source& source = *input.source;
    if (std::ranges::any_of(source.recent, &Fill::is_read_eagerly)) return;
    const Fill* latest = nullptr;
    std::uint64_t unread = source.earlier_unread - std::min(source.earlier_unread, input.fills_before);
    for (const Fill& fill : source.recent) {
      const std::uint64_t serial = fill.by.call.serial;
      if (fill.buffer->traffic.is_read || serial < input.first_launch || serial > executable.last_launch.call.serial ||
          (fill.buffer->layout != nullptr && input.buffer->layout != nullptr &&
           fill.buffer->layout != input.buffer->layout))
        continue;
      ++unread;
      latest = &fill;
    }
    if (latest == nullptr || unread < std::max<std::uint64_t>(2, executable.launches / 2)) return;
    // A helper that uploads every field of a batch also uploads those that the program has no use for.
    const bool may_be_unused = std::ranges::any_of(source.recent, &Fill::has_read_sibling);
    const Sighting sighting{.level = may_be_unused ? Level::kNote : Level::kWarning,
                            .call = latest->by.call.stack != nullptr ? latest->by.call : latest->buffer->made,
                            .kernels = {input.reader.kernel},
                            .graph = &executable.info(),
                            .ties = {{Tie::To::kExecutable, executable.instantiated.serial}},
                            .when = latest->by.call.serial};
    findings_.report(kInfo, sighting, [&] {
      Finding finding = make_finding(input, executable, *latest, unread);
      if (may_be_unused)
        finding.details.push_back(
            {"the line also fills buffers that are read, so this one may be of no use; --against would tell"});
      return finding;
    });
  }

  static Finding make_finding(const Input& input, const model::Executable& executable, const Fill& fill,
                              std::uint64_t unread) {
    const std::string graph = name_of(executable.info());
    return {
        .message = graph + " goes on reading an old buffer, while its new input is in another",
        .label = fmt::format("{} fills a buffer that nothing reads, {} between the launches", describe(fill.by),
                             times(unread)),
        .details = {{fmt::format("{} at {} reads {}, which this line filled earlier", describe(input.reader),
                                 where(input.reader.call), describe(*input.buffer)),
                     input.reader.call},
                    {fmt::format("nothing wrote to that while {} was launched {}", graph, times(executable.launches))}},
        .help = "copy the new values into the buffer that was captured, instead of replacing it",
        .picture = {.graph = executable.snapshot(), .nodes = {input.reader.node}}};
  }

  std::unordered_map<std::uint64_t, std::map<const model::Frame*, Source>> sources_;  // by size
  std::unordered_map<const model::Executable*, std::vector<Input>> inputs_;
  std::uint64_t launches_ = 0;
};

}  // namespace

const RuleEntry& unrefreshed_input() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<UnrefreshedInput>};
  return kEntry;
}

}  // namespace graphlint::analyzers
