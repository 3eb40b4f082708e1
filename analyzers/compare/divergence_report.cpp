#include "analyzers/compare/divergence_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "analyzers/describe.h"
#include "analyzers/operand_words.h"
#include "analyzers/rule.h"

namespace graphlint::analyzers {
namespace {

class DivergenceWriter {
 public:
  using Index = RunLog::Index;
  static constexpr Index kNone = RunLog::kNone;

  DivergenceWriter(RunPair pair, const RunAlignment& alignment, const RunComparison& comparison)
      : pair_(pair),
        run_(pair.run),
        reference_(pair.reference),
        alignment_(alignment),
        comparison_(comparison),
        found_(*comparison.divergence),
        node_(run_.is_node(found_.item) ? found_.item : found_.source),
        launch_(run_.launches()[run_.item(node_).launch]),
        graph_(name_of(*launch_.launched.graph->info)) {}

  // The first that applies.
  void report(Findings& findings) {
    const std::string_view rule = is_from_parts()                ? write_parts()
                                  : is_overwritten()             ? write_overwritten()
                                  : found_.other_buffer != kNone ? write_unrefreshed()
                                  : is_from_older_launch()       ? write_older_result()
                                  : find_lone_work()             ? write_control_flow()
                                  : found_.frozen                ? write_frozen()
                                                                 : write_other();
    add_values();
    add_picture();
    const bool is_untyped = !run_.value(found_.noticed_in).form->layout->is_typed();
    const bool is_doubtful =
        (is_untyped && !found_.frozen) || found_.comes_from_host || found_.is_indirect || is_from_parts();
    const Sighting sighting{.level = found_.seems_harmless ? Level::kNote
                                     : is_doubtful         ? Level::kWarning
                                                           : Level::kError,
                            .call = finding_.call,
                            .kernels = {run_.site(found_.item).worker.kernel},
                            .graph = launch_.launched.graph->info.get(),
                            .ties = {{Tie::To::kExecutable, launch_.launched.instantiated.serial}},
                            .when = launch_.launched.call.serial};
    findings.report(*find_rule(rule), sighting, [this] { return finding_; });
  }

 private:
  [[nodiscard]] const model::Worker& worker(Index item) const { return run_.site(item).worker; }
  [[nodiscard]] Index reference_writer() const {
    return found_.input != kNone ? reference_.last_writer(found_.reference_input) : kNone;
  }
  [[nodiscard]] std::string launch_of(Index node) const {
    return name_of(run_.launches()[run_.item(node).launch].launched);
  }

  static std::string with_place(const model::Worker& one) {
    return fmt::format("{} at {}", describe(one), where(one.call));
  }
  void say(std::string text, const model::Call& call = {}) { finding_.details.push_back({std::move(text), call}); }

  // The run's counterpart of what wrote the reference's input.
  [[nodiscard]] Index meant_writer() const {
    return reference_writer() != kNone ? alignment_.of_reference[reference_writer()] : kNone;
  }
  [[nodiscard]] Index first_reader() const {
    const Index copier = run_.last_writer(found_.input);
    return copier != found_.source ? copier : found_.item;
  }
  [[nodiscard]] bool is_in_earlier_launch(Index one, Index other) const {
    return run_.is_node(one) && run_.is_node(other) && run_.item(one).launch < run_.item(other).launch;
  }
  [[nodiscard]] bool is_overwritten() const { return is_in_earlier_launch(meant_writer(), found_.source); }
  [[nodiscard]] bool is_from_older_launch() const {
    return !run_.is_node(found_.item) && is_in_earlier_launch(found_.source, meant_writer());
  }

  [[nodiscard]] bool is_from_parts() const {
    return run_.is_node(found_.source) && alignment_.of_launches[run_.item(found_.source).launch].is_part;
  }

  std::string_view write_parts() {
    finding_ = {.call = worker(found_.item).call,
                .message = "launches that share one eager step give other values than that step",
                .label = fmt::format("{} reads what {} and those before it have computed",
                                     describe(worker(found_.item)), launch_of(found_.source)),
                .help =
                    "check that each part's result is copied or added up before the next launch, and how it is scaled; "
                    "to find the call, divide the reference's steps in the same way"};
    return "replay-diverges";
  }

  std::string_view write_older_result() {
    finding_ = {
        .call = worker(first_reader()).call,
        .message = fmt::format("an old result is read instead of that of {}", launch_of(meant_writer())),
        .label = fmt::format("{} gets the result of {}", describe(worker(first_reader())), launch_of(found_.source)),
        .help = "each graph has its own outputs, so keep them with it, and read those of the one that was launched"};
    return "replay-diverges";
  }

  std::string_view write_overwritten() {
    const Index meant = meant_writer(), reader = first_reader();
    finding_ = {
        .call = worker(reader).call,
        .message = fmt::format("a result of {} is read after a later launch has overwritten it", launch_of(meant)),
        .label = fmt::format("{} gets the result of {}", describe(worker(reader)), launch_of(found_.source)),
        .help = "every launch writes to the same buffers, so copy a result that must outlive the next launch"};
    const model::Call& later = run_.launches()[run_.item(found_.source).launch].launched.call;
    say("that launch was made at " + where(later), later);
    return "overwritten-output";
  }

  std::string_view write_unrefreshed() {
    const model::Worker& maker = worker(run_.value(found_.other_buffer).item);
    finding_ = {.call = maker.call,
                .message = fmt::format("{} goes on reading an old buffer, while its new input is in another", graph_),
                .label = fmt::format("{} puts the new values into another buffer", describe(maker)),
                .help = "copy the new values into the buffer that was captured, instead of replacing it"};
    say(with_place(worker(found_.item)) + " was meant to read them", worker(found_.item).call);
    return "unrefreshed-input";
  }

  // Work that wrote the input in this step, and that only one of the runs has. It begins with the first of its kind.
  bool find_lone_work() {
    if (found_.input == kNone || found_.comes_from_host) return false;
    const Index launch = run_.item(node_).launch;
    if (Index node = found_.source;
        run_.is_node(node) && alignment_.of_run[node] == kNone && run_.item(node).launch == launch) {
      while (node > launch_.begin && alignment_.of_run[node - 1] == kNone) --node;
      only_in_run_ = node;
    }
    const RunAlignment::Stretch& step = alignment_.of_launches[launch];
    const Index since =
        launch != 0 && run_.is_node(found_.item) ? alignment_.of_launches[launch - 1].begin : step.begin;
    Index item = reference_writer();
    const bool is_refreshed_eagerly = found_.source != kNone && !run_.is_node(found_.source) && launch != 0 &&
                                      found_.source >= run_.launches()[launch - 1].end;
    if (item != kNone && item >= since && alignment_.of_reference[item] == kNone && !is_refreshed_eagerly &&
        reference_.site(item).transfer != RunLog::Site::Transfer::kUpload) {
      while (item > std::max(since, step.begin) && alignment_.of_reference[item - 1] == kNone) --item;
      only_in_reference_ = item;
      if (launch != 0 && item < alignment_.of_launches[launch - 1].end) lacking_launch_ = launch - 1;
    }
    return only_in_run_ != kNone || only_in_reference_ != kNone;
  }

  std::string_view write_control_flow() {
    finding_ = {
        .message = fmt::format("{} replays other work than eager mode runs in that step", graph_),
        .help =
            "a graph repeats the branch that its capture took; capture one for each branch and choose among them, "
            "or move the choice into the GPU's work"};
    if (only_in_run_ == kNone) {
      const model::Worker& missing = reference_.site(only_in_reference_).worker;
      const bool is_before = only_in_reference_ < alignment_.of_launches[lacking_launch_].begin;
      const std::string launch = name_of(run_.launches()[lacking_launch_].launched);
      finding_.call = missing.call;
      finding_.label =
          is_before
              ? fmt::format("the reference runs {} here, and this run does not before {}", describe(missing), launch)
              : fmt::format("the reference runs {} here, and {} does not", describe(missing), launch);
      if (is_before)
        finding_.help = "make this call before each launch whose step has it, or capture it with that step";
      return "frozen-control-flow";
    }
    node_ = only_in_run_;
    finding_.call = worker(node_).call;
    finding_.label =
        fmt::format("{} runs {} here, and the reference does not", launch_of(node_), describe(worker(node_)));
    if (only_in_reference_ != kNone) {
      const model::Worker& instead = reference_.site(only_in_reference_).worker;
      say(fmt::format("the reference runs {} instead", with_place(instead)), instead.call);
    }
    if (alignment_.of_launches[run_.item(node_).launch].is_lone())
      say("if the two are meant to compute the same, as with a fused kernel, look for an argument that the capture "
          "froze");
    return "frozen-control-flow";
  }

  // Of the node itself, or of a counterpart of it.
  [[nodiscard]] std::string frozen_value_in(const RunLog& log, Index item, Index value) const {
    const RunLog::Site& site = log.site(item);
    if (found_.frozen->kind == Frozen::Kind::kGrid)
      return fmt::format("({}, {}, {})", site.grid.x, site.grid.y, site.grid.z);
    if (found_.frozen->kind == Frozen::Kind::kScalar) {
      const Scalar* scalar = counterpart_in(site, found_.frozen->scalar);
      return scalar != nullptr ? scalar->text() : "nothing";
    }
    const RunLog::Value& operand = log.value(std::min(value, log.end_value(item) - 1));
    if (found_.frozen->kind == Frozen::Kind::kOffset) return fmt::format("byte {}", operand.offset);
    return operand.form->layout != nullptr ? operand.form->layout->text() : "nothing";
  }

  std::string_view write_frozen() {
    constexpr std::size_t kMostValues = 5;
    const Frozen& frozen = *found_.frozen;
    if (frozen.kind == Frozen::Kind::kOffset) node_ = run_.value(frozen.value).item;
    const RunLog::Site& site = run_.site(node_);
    const std::string captured = frozen_value_in(run_, node_, frozen.value);
    const auto operand = [&] {
      const RunLog::Form& form = *run_.value(frozen.value).form;
      return name_of_operand(site.worker, site.is_operator, form.role, form.argument);
    };
    const std::string what = frozen.kind == Frozen::Kind::kScalar
                                 ? fmt::format("{}={}", name_of(frozen.scalar, site.worker, site.is_operator), captured)
                             : frozen.kind == Frozen::Kind::kGrid ? "the grid " + captured
                             : frozen.kind == Frozen::Kind::kShape
                                 ? fmt::format("{} as {}", operand(), captured)
                                 : fmt::format("{} at {} of its buffer", operand(), captured);
    finding_ = {.call = site.worker.call,
                .message = fmt::format("{} replays an argument that changes in eager mode", graph_),
                .label = fmt::format("{} was captured with {}", describe(site.worker), what),
                .help = frozen.kind == Frozen::Kind::kScalar
                            ? "keep the value in device memory, and update it there in place"
                        : frozen.kind == Frozen::Kind::kOffset
                            ? "keep the position in device memory, and let the GPU's work index with it"
                            : "capture the largest size and mask the rest, or capture a graph for each size"};
    const Index there = alignment_.of_run[node_], position = frozen.reference_value - reference_.first_value(there);
    std::vector<std::string> later;
    for (Index item = node_ + 1; item < run_.size() && later.size() < kMostValues; ++item) {
      const Index other = alignment_.of_run[item];
      if (&run_.site(item) == &site && other != kNone)
        later.push_back(frozen_value_in(reference_, other, reference_.first_value(other) + position));
    }
    say(fmt::format("the reference has {} in the step of launch {}{}",
                    frozen_value_in(reference_, there, frozen.reference_value),
                    run_.launches()[run_.item(node_).launch].launched.number,
                    later.empty() ? "" : fmt::format(", and {} after it", fmt::join(later, ", "))));
    return "frozen-argument";
  }

  std::string_view write_other() {
    finding_ = {.call = worker(node_).call,
                .message = fmt::format("{} computes other values than eager mode", launch_of(node_)),
                .label = describe(worker(node_)) + " is the first whose result differs",
                .help =
                    "look for state that the graph has and eager mode has not: old rows in the padding, what a warm-up "
                    "left, or a reset that is in no graph"};
    if (found_.comes_from_host)
      finding_.help =
          "the runs agreed until this step's upload; check what the host wrote, in padding too, and that both runs had "
          "the same requests";
    const Index there = alignment_.of_run[node_];
    ValuePairs values;
    if (there != kNone && found_.input == kNone) pair_values(pair_, node_, there, values);
    for (const auto& [mine, theirs] : values) {
      const model::Layout &padded = *run_.value(mine).form->layout, &plain = *reference_.value(theirs).form->layout;
      if (run_.value(mine).form->is_output() || padded.count() <= plain.count() || finding_.details.size() == 2)
        continue;
      say(fmt::format("{} is padded from {}{}", describe_value(run_, mine), plain.text(), last_written(mine)));
    }
    return "replay-diverges";
  }

  [[nodiscard]] std::string last_written(Index value) const {
    const Index writer = run_.last_writer(value);
    return writer != kNone ? "; last written by " + with_place(worker(writer)) : "; nothing was seen to write it";
  }

  [[nodiscard]] std::string difference_in(Index index, const Distance& distance) const {
    const RunLog::Form& form = *run_.value(index).form;
    const model::OperandValues operand{.layout = form.layout, .is_exact = form.is_whole, .row_size = form.row_size};
    const std::string rows =
        distance.rows != 0
            ? " in " + name_rows(operand, distance.rows,
                                 static_cast<std::uint64_t>(std::countr_zero(distance.rows)) * form.row_size)
            : "";
    return fmt::format("{} differs{}{}", describe_value(run_, index), rows,
                       form.layout->is_float() ? ", by " + percent(distance.error) : "");
  }

  void add_values() {
    const std::string when = run_.is_node(found_.item) ? "in " + launch_of(found_.item) + ", " : "";
    const model::Worker& first = worker(found_.item);
    if (found_.input_distance.error != 0)
      say(fmt::format("{}{} is given other values: {}{}", when, describe(first),
                      difference_in(found_.input, found_.input_distance), last_written(found_.input)),
          first.call);
    if (found_.output != kNone && found_.input_distance.error == 0)
      say(fmt::format("{}{}{}", when, difference_in(found_.output, found_.output_distance),
                      found_.input != kNone      ? ""
                      : found_.has_unknown_input ? "; the inputs that could be compared agree"
                                                 : "; its inputs agree"),
          first.call);
    if (const Index user = run_.value(found_.noticed_in).item; user != found_.item)
      say(fmt::format("the difference reaches {} of {}", describe_value(run_, found_.noticed_in),
                      with_place(worker(user))),
          worker(user).call);
    if (found_.seems_harmless) say("but the numbers that the host read afterwards agree");
  }

  void add_picture() {
    finding_.picture = {.graph = launch_.launched.graph, .nodes = {worker(node_).node}};
    for (Index item = launch_.begin; item < std::min<std::size_t>(launch_.end, comparison_.errors.size()); ++item) {
      if (comparison_.errors[item] != 0)
        finding_.picture.errors.emplace_back(worker(item).node, comparison_.errors[item]);
    }
  }

  RunPair pair_;
  const RunLog &run_, &reference_;
  const RunAlignment& alignment_;
  const RunComparison& comparison_;
  const Divergence& found_;
  Index node_;  // that the picture marks
  const RunLog::Launch& launch_;
  std::string graph_;
  Index only_in_run_ = kNone, only_in_reference_ = kNone;
  Index lacking_launch_ = run_.item(node_).launch;
  Finding finding_;
};

}  // namespace

void report_divergence(RunPair pair, const RunAlignment& alignment, const RunComparison& comparison,
                       Findings& findings) {
  DivergenceWriter(pair, alignment, comparison).report(findings);
}

std::string describe_value(const RunLog& log, RunLog::Index value) {
  const RunLog::Form& form = *log.value(value).form;
  const RunLog::Site& site = log.site(log.value(value).item);
  return fmt::format("{} ({}{})", name_of_operand(site.worker, site.is_operator, form.role, form.argument),
                     form.buffer_name != nullptr ? *form.buffer_name + ", " : "",
                     form.layout != nullptr ? form.layout->text() : "not read");
}

}  // namespace graphlint::analyzers
