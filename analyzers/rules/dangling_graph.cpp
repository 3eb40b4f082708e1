#include <fmt/core.h>

#include <set>

#include "analyzers/describe.h"
#include "analyzers/rule.h"
#include "analyzers/stale_memory.h"
#include "model/process.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "dangling-graph",
    .level = Level::kNote,
    .summary = "A live executable graph refers to released memory while other graphs go on being launched.",
    .what_happens =
        "Nothing went wrong in this run, because the graph was not launched again. A server that keeps one graph for "
        "each batch size may launch it on the next request.",
    .why = "A graph does not keep its memory alive, and stays launchable after that memory is gone.",
    .bug = R"(workspace = torch.empty(larger, device="cuda")
graphs[large] = capture(large)  # graphs[small] still uses the old workspace)",
    .fix = R"(workspace = torch.empty(larger, device="cuda")
graphs.clear()
graphs[large] = capture(large))",
    .stays_quiet = "Tear-down, when no graph is launched after the memory is released.",
};

class DanglingGraph final : public Rule {
 public:
  using Rule::Rule;

  void on_executable_retired(const model::Executable& executable, bool /*destroyed*/) override {
    const auto& latest = process_.facts().last_launch;
    if (!latest || latest->call.serial <= executable.last_launch.call.serial) return;
    std::set<std::pair<std::uint64_t, const model::Kernel*>> counted;
    model::for_each_use(executable.graph(), [&](const model::Node& node, const model::Use& use) {
      const auto loss = use.is_doubtful() ? std::nullopt : loss_to(executable, node, use);
      if (!loss || loss->call.stack == nullptr || loss->allocation->graph_memory) return;
      const bool is_in_between =
          executable.last_launch.call.serial < loss->call.serial && loss->call.serial < latest->call.serial;
      if (!is_in_between || is_checked_at_launch(executable.last_launch.call, executable.info(), node) ||
          !counted.emplace(use.allocation->number, node.action->kernel).second)
        return;
      const Sighting sighting{.level = Level::kNote,
                              .call = loss->call,
                              .buffer = use.allocation.get(),
                              .kernels = {node.action->kernel},
                              .graph = &executable.info(),
                              .when = loss->call.serial};
      findings_.report(kInfo, sighting, [&] {
        return Finding{
            .message = fmt::format("{} can still be launched, but refers to memory that was freed",
                                   name_of(executable.info())),
            .label = "frees " + describe(*use.allocation),
            .details = {{"it is used by " + describe(node), node.action->call},
                        {fmt::format("graph {} was launched afterwards, at {}", latest->graph, where(latest->call)),
                         latest->call}},
            .help = "destroy the graph along with its memory, or update it",
            .line_can_move = loss->allocation->collected,
            .anchor = use.allocation->made,
            .picture = {.graph = executable.snapshot(), .nodes = {node.id}, .stale_buffers = {use.allocation->number}}};
      });
    });
  }
};

}  // namespace

const RuleEntry& dangling_graph() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<DanglingGraph>};
  return kEntry;
}

}  // namespace graphlint::analyzers
