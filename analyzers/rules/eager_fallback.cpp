#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "analyzers/describe.h"
#include "analyzers/identity.h"
#include "analyzers/rule.h"
#include "model/frameworks/framework.h"
#include "model/process.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "eager-fallback",
    .level = Level::kNote,
    .summary = "Work runs eagerly although it was meant to be in a graph.",
    .what_happens =
        "The results are right, and the graphs save nothing there. It is reported if graphs were captured, none was "
        "launched and eager work went on; if a graph's lines run eagerly ten times or more, and more often than it is "
        "launched; for a piece of a compiled function that has no graph, while its other pieces have; and where such a "
        "function keeps waiting for the GPU, which no graph can hold.",
    .why = "Programs and compilers fall back without a word, when a size has no bucket or a piece cannot be captured.",
    .bug = R"code(graphs = {size: capture(size) for size in (1, 2, 4)}
graphs[size].replay() if size in graphs else model(x))code",
    .fix = R"code(graphs = {size: capture(size) for size in (1, 2, 4, 8)}
graphs[min(bucket for bucket in graphs if bucket >= size)].replay())code",
    .stays_quiet =
        "Warm-ups, an eager step now and then, such as a prefill, work from other lines, and another model's, which "
        "has other weights.",
};

constexpr std::uint64_t kOften = 10;

// What eager work has done at one of the user's lines, or with one weight.
struct LineCount {
  std::uint64_t kernels = 0;
  model::Call latest;
};

// The graphs whose first and last kernels come from the same two lines, and whose first weight is the same, since the
// latest of their captures.
struct Twins {
  struct End {
    const LineCount* line = nullptr;
    std::uint64_t nodes = 0, kernels_before = 0;

    [[nodiscard]] std::uint64_t runs() const { return (line->kernels - kernels_before) / nodes; }
  };
  std::size_t order = 0;
  std::array<End, 3> ends{};  // a graph without weights has its first line twice
  std::uint64_t launches = 0;
  std::shared_ptr<const model::Graph> graph{};

  [[nodiscard]] std::uint64_t runs() const { return std::ranges::min(ends, {}, &End::runs).runs(); }
};

const model::Allocation* first_weight_of(const model::Action& action) {
  const auto found = std::ranges::find_if(
      action.uses, [](const model::Use& use) { return use.allocation && use.allocation->is_weight; });
  return found != action.uses.end() ? found->allocation.get() : nullptr;
}

bool is_housekeeping(const model::Stack& stack) { return stack.manages_graphs && !stack.bypasses_graphs; }

// One call of a compiled function, from one line.
struct CompiledCall {
  struct Repeat {
    model::Call call;
    std::uint64_t count = 0, after_launch = 0;
  };
  using Repeats = std::map<const model::Frame*, Repeat>;
  std::uint64_t launches = 0;
  Repeats pieces, waits;

  void note(Repeats& repeats, const model::Call& call) const {
    Repeat& repeat = repeats.try_emplace(call.location(), Repeat{call}).first->second;
    repeat.count += std::exchange(repeat.after_launch, launches) != launches ? 1 : 0;
  }
};

class EagerFallback final : public Rule {
 public:
  using Rule::Rule;

  void on_capture_closed(const model::Capture& capture) override {
    has_broken_capture_ |= capture.ending != model::Capture::Ending::kEnded || capture.is_cut_short();
    if (first_capture_.serial == 0) first_capture_ = capture.began;
    kernels_since_capture_ = 0;
  }

  void on_instantiated(const model::Executable& executable) override {
    std::vector<const LineCount*> lines, weights;
    model::for_each_node(executable.graph(), [&](const model::Node& node) {
      const model::Action& action = *node.action;
      if (action.kernel == nullptr || action.origin != model::Action::Origin::kCaptured || action.call.stack == nullptr)
        return;
      lines.push_back(&line_of(action.call));
      if (const model::Allocation* weight = first_weight_of(action)) weights.push_back(&weights_[weight->number]);
    });
    if (lines.empty() || executable.info().made.has(&model::Stack::manages_graphs)) return;
    if (weights.empty()) weights = lines;
    Twins& twins =
        twins_.try_emplace({lines.front(), lines.back(), weights.front()}, Twins{twins_.size()}).first->second;
    const auto end_at = [](const LineCount* line, const std::vector<const LineCount*>& all) {
      return Twins::End{line, static_cast<std::uint64_t>(std::ranges::count(all, line)), line->kernels};
    };
    twins = {twins.order,
             {end_at(lines.front(), lines), end_at(lines.back(), lines), end_at(weights.front(), weights)},
             0,
             executable.snapshot()};
    of_executables_[&executable] = &twins;
  }

  void on_executable_retired(const model::Executable& executable, bool destroyed) override {
    // Once a program has given its graph up, eager work is no surprise.
    const auto entry = of_executables_.extract(&executable);
    if (entry && destroyed && entry.mapped()->graph && entry.mapped()->graph->info == executable.graph().info) {
      judge(*entry.mapped());
      entry.mapped()->graph = nullptr;
    }
  }

  void on_work(const model::Work& work) override {
    const model::Call& call = work.action.call;
    if (first_capture_.serial == 0 || work.action.kernel == nullptr) return;
    ++kernels_since_capture_;
    if (call.stack == nullptr || is_housekeeping(*call.stack)) return;
    if (const model::Allocation* weight = first_weight_of(work.action)) {
      if (const auto known = weights_.find(weight->number); known != weights_.end()) ++known->second.kernels;
    }
    LineCount& line = line_of(call);
    ++line.kernels;
    line.latest = call;
    if (CompiledCall* compiled = call.stack->in_compiled_code ? compiled_call_of(call) : nullptr)
      compiled->note(compiled->pieces, call);
  }

  void on_wait(const model::Call& call) override {
    CompiledCall* compiled = compiled_call_of(call);
    if (compiled != nullptr && !is_housekeeping(*call.stack) && !call.only_asks())
      compiled->note(compiled->waits, call);
  }

  void on_launch(const model::Launch& launch) override {
    has_launched_ = true;
    if (const auto found = of_executables_.find(&launch.executable); found != of_executables_.end())
      ++found->second->launches;
    if (CompiledCall* compiled =
            launch.call.has(&model::Stack::manages_graphs) ? compiled_call_of(launch.call) : nullptr)
      ++compiled->launches;
  }

  void on_process_end() override {
    if (!has_launched_) return judge_unlaunched();
    std::map<std::size_t, const Twins*> in_order;
    for (const auto& [lines, twins] : twins_) in_order[twins.order] = &twins;
    for (const auto& [order, twins] : in_order) judge(*twins);
    for (const auto& [serial, piece] : frequent(&CompiledCall::pieces)) report_piece(*piece);
    for (const auto& [serial, wait] : frequent(&CompiledCall::waits)) report_wait(*wait);
  }

 private:
  [[nodiscard]] std::map<std::uint64_t, const CompiledCall::Repeat*> frequent(
      CompiledCall::Repeats CompiledCall::*kind) const {
    std::map<std::uint64_t, const CompiledCall::Repeat*> by_serial;
    for (const auto& [line, compiled] : compiled_calls_) {
      for (const auto& [place, repeat] : compiled.*kind) {
        if (repeat.count >= kOften) by_serial[repeat.call.serial] = &repeat;
      }
    }
    return by_serial;
  }

  // Each test has its own counts, since one test's eager work says nothing of another's graph.
  LineCount& line_of(const model::Call& call) {
    if (const model::Test* test = process_.tests().current(); std::exchange(test_, test) != test) by_stack_.clear();
    LineCount*& known = by_stack_[call.stack];
    return known != nullptr ? *known : *(known = &lines_[{test_, place_key(call)}]);
  }

  CompiledCall* compiled_call_of(const model::Call& call) {
    const model::Frame* caller = call.stack != nullptr ? call.stack->compiled_call : nullptr;
    return caller != nullptr ? &compiled_calls_[{caller->file, caller->line}] : nullptr;
  }

  // A capture that broke has a finding of its own.
  void judge_unlaunched() {
    const model::ProcessFacts& facts = process_.facts();
    if (kernels_since_capture_ == 0 || has_broken_capture_ || facts.ending != events::ProcessEnded::How::kFinished)
      return;
    findings_.report(kInfo, {.level = Level::kNote, .call = first_capture_, .variety = "no launch"}, [&] {
      return Finding{
          .message = fmt::format("{} captured, and none was launched",
                                 count_of(facts.graphs, "graph") + (facts.graphs == 1 ? " was" : " were")),
          .label = "the first capture begins here",
          .details = {{fmt::format("{} ran eagerly after the last", count_of(kernels_since_capture_, "kernel"))}},
          .help = std::string(first_capture_.has(&model::Stack::manages_graphs)
                                  ? advice_for(model::Advice::kGraphEveryPiece, first_capture_, kFindWhy)
                                  : kFindWhy)};
    });
  }

  void judge(const Twins& twins) {
    const std::uint64_t runs = twins.runs();
    if (!twins.graph || !has_launched_ || runs < kOften || runs <= twins.launches) return;
    const model::GraphInfo& info = *twins.graph->info;
    findings_.report(kInfo, {.level = Level::kNote, .call = twins.ends[0].line->latest, .graph = &info}, [&] {
      return Finding{.message = fmt::format("the work of {} goes on running eagerly", name_of(info)),
                     .label = fmt::format("runs eagerly {} after the last capture", times(runs)),
                     .details = {{fmt::format("its graphs, captured at {}, had {} meanwhile", where(info.made),
                                              count_of(twins.launches, "launch")),
                                  info.made}},
                     .help = std::string(kFindWhy),
                     .picture = {.graph = twins.graph}};
    });
  }

  void report_piece(const CompiledCall::Repeat& piece) {
    findings_.report(kInfo, {.level = Level::kNote, .call = piece.call, .variety = "piece"}, [&] {
      return Finding{.message = "a piece of a compiled function has no graph, while its other pieces have",
                     .label = fmt::format("the piece that begins here runs eagerly, {}", times(piece.count)),
                     .help = std::string(advice_for(model::Advice::kGraphEveryPiece, piece.call, kFindWhy))};
    });
  }

  void report_wait(const CompiledCall::Repeat& wait) {
    findings_.report(kInfo, {.level = Level::kNote, .call = wait.call, .variety = "wait"}, [&] {
      return Finding{
          .message = "a compiled function waits for the GPU between the launches of its graphs",
          .label = fmt::format("{} waits here, {}", wait.call.name(), times(wait.count)),
          .help = std::string(advice_for(model::Advice::kKeepValueOnDevice, wait.call,
                                         "keep the value on the GPU, so that one graph can hold the whole function"))};
    });
  }

  static constexpr std::string_view kFindWhy =
      "look at the condition that chooses between the graph and eager work, such as a size that has no bucket";

  model::Call first_capture_;
  std::uint64_t kernels_since_capture_ = 0;
  bool has_launched_ = false, has_broken_capture_ = false;
  const model::Test* test_ = nullptr;
  std::map<std::pair<const model::Test*, std::string>, LineCount> lines_;
  std::unordered_map<const model::Stack*, LineCount*> by_stack_;
  std::unordered_map<std::uint64_t, LineCount> weights_;  // by their allocations' numbers
  std::map<std::array<const LineCount*, 3>, Twins> twins_;
  std::unordered_map<const model::Executable*, Twins*> of_executables_;
  std::map<std::pair<std::string_view, std::uint32_t>, CompiledCall> compiled_calls_;
};

}  // namespace

const RuleEntry& eager_fallback() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<EagerFallback>};
  return kEntry;
}

}  // namespace graphlint::analyzers
