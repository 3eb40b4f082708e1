#include <fmt/core.h>

#include "analyzers/describe.h"
#include "analyzers/driver_reason.h"
#include "analyzers/rule.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "invalid-handle",
    .level = Level::kError,
    .summary =
        "A graph, an executable graph, an event or a module is used after its destruction, or was never created.",
    .what_happens =
        "The call fails, crashes inside the driver, or acts on whichever object has been given the same handle since."
        " Destroying a null handle is only a note.",
    .why =
        "Handles are plain pointers. An executable graph keeps its own copy of its graph, but not of the events in "
        "its event nodes nor of the modules that hold its kernels.",
    .bug = R"(cudaGraphExecDestroy(cache[key]);
cudaGraphLaunch(cache[key], stream);)",
    .fix = R"(cudaGraphLaunch(cache[key], stream);
cudaGraphExecDestroy(cache[key]);
cache.erase(key);)",
    .stays_quiet =
        "Destroying a graph after instantiating it, and trying to update a null executable graph before the first "
        "instantiation.",
};

class InvalidHandle final : public Rule {
 public:
  using Rule::Rule;

  void on_bad_handle(const model::BadHandle& handle) override {
    const std::string_view what = handle.kind == model::BadHandle::Kind::kGraph ? "graph" : "executable graph";
    const Detail use{fmt::format("{} is given it at {}", handle.use.name(), where(handle.use)), handle.use};
    const bool is_clean_up = handle.is_destruction;
    if (handle.destroyed) {
      findings_.report(kInfo, {.level = Level::kError, .call = *handle.destroyed, .graph = handle.graph.get()}, [&] {
        return Finding{.message = fmt::format("a destroyed {} is used", what),
                       .label = fmt::format("destroys {}{}",
                                            handle.kind == model::BadHandle::Kind::kGraph ? "" : "the executable of ",
                                            name_of(*handle.graph)),
                       .details = {use},
                       .help = "destroy it after its last use, and clear every copy of the handle"};
      });
    } else if (handle.left_unset_by != nullptr && !is_clean_up) {
      const model::Failure& failure = *handle.left_unset_by;
      const model::GraphInfo* graph = failure.graph ? failure.graph->info.get() : nullptr;
      findings_.report(
          kInfo, {.level = Level::kError, .call = failure.call, .graph = graph, .ties = {Tie::of(failure)}}, [&] {
            Finding finding =
                failure_finding(failure, fmt::format("a failed call leaves the {} unset, and it is used anyway", what));
            finding.details.push_back(use);
            return finding;
          });
    } else if (handle.left_unset_by == nullptr) {
      findings_.report(kInfo, {is_clean_up && handle.is_null ? Level::kNote : Level::kError, handle.use}, [&] {
        return Finding{.message = fmt::format("{} is given {} {} that was never created", handle.use.name(),
                                              what == "graph" ? "a" : "an", what),
                       .label = handle.is_null ? "the handle is null" : "no recorded call returned this handle",
                       .help = "create it first, or skip the call while there is none"};
      });
    }
  }

  void on_launch(const model::Launch& launch) override {
    if (!launch.changes.resources) return;
    model::for_each_node(launch.executable.graph(), [&](const model::Node& node) {
      const auto& needed = node.action->needs;
      if (!needed || !needed->released || !node.enabled) return;
      const Sighting sighting{.level = Level::kError,
                              .call = *needed->released,
                              .kernels = {node.action->kernel},
                              .graph = &launch.executable.info(),
                              .ties = {Tie::of(launch.executable)}};
      findings_.report(kInfo, sighting, [&] { return make_finding(launch, node); });
    });
  }

 private:
  static Finding make_finding(const model::Launch& launch, const model::Node& node) {
    const bool is_module = node.action->kernel != nullptr;
    return {.message = fmt::format("{} needs {}", name_of(launch.executable.info()),
                                   is_module ? "a module that was unloaded" : "an event that was destroyed"),
            .label = is_module ? "unloads it" : "destroys it",
            .details = {{"it is needed by " + describe(node), node.action->call},
                        {"the graph is launched afterwards, at " + where(launch.call), launch.call}},
            .help = fmt::format("keep the {} for as long as the graph", is_module ? "module" : "event"),
            .picture = {.graph = launch.executable.snapshot(), .nodes = {node.id}}};
  }
};

}  // namespace

const RuleEntry& invalid_handle() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<InvalidHandle>};
  return kEntry;
}

}  // namespace graphlint::analyzers
