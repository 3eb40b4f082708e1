#include <fmt/core.h>

#include <map>
#include <unordered_map>

#include "analyzers/describe.h"
#include "analyzers/identity.h"
#include "analyzers/rule.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "graph-leak",
    .level = Level::kNote,
    .summary = "Executable graphs, or their own allocations, pile up from one place and are never used or released.",
    .what_happens =
        "Host and device memory grow for as long as the program runs. It is reported from sixteen leaked objects up.",
    .why =
        "An executable graph lives until cudaGraphExecDestroy, and the memory of its allocation nodes outlives even "
        "that unless something frees it.",
    .bug = R"(cudaGraphInstantiate(&exec, graph);  // for each request
cudaGraphLaunch(exec, stream);)",
    .fix = R"(cudaGraphInstantiate(&exec, graph);
cudaGraphLaunch(exec, stream);
cudaGraphExecDestroy(exec);)",
    .stays_quiet =
        "Graphs that are made up front and kept for later, or that are launched again after newer ones were made.",
};

class GraphLeak final : public Rule {
 public:
  using Rule::Rule;

  void on_instantiated(const model::Executable& executable) override {
    const model::Executable*& newest = newest_[executable.instantiated.stack];
    if (newest != nullptr) superseded_at_[newest] = executable.instantiated.serial;
    newest = &executable;
  }

  void on_executable_retired(const model::Executable& executable, bool destroyed) override {
    if (const auto newest = newest_.find(executable.instantiated.stack);
        newest != newest_.end() && newest->second == &executable)
      newest_.erase(newest);
    const auto superseded = superseded_at_.extract(&executable);
    if (!destroyed && superseded && executable.launches != 0 &&
        executable.last_launch.call.serial < superseded.mapped())
      add(executable.instantiated, 0);
    if (!destroyed) return;
    if (orphans_.size() >= next_sweep_) {
      std::erase_if(orphans_, [](const model::AllocationRef& orphan) { return !orphan->graph_memory->live; });
      next_sweep_ = 2 * orphans_.size() + kMany;
    }
    const auto& lasting = executable.summary().lasting_allocations;
    orphans_.insert(orphans_.end(), lasting.begin(), lasting.end());
  }

  void on_process_end() override {
    for (const model::AllocationRef& orphan : orphans_) {
      if (orphan->graph_memory->live) add(orphan->made, orphan->size);
    }
    for (const auto& [place, pile] : piles_) {
      if (pile.count >= kMany)
        findings_.report(kInfo, {Level::kNote, pile.call}, [&pile = pile] { return make_finding(pile); });
    }
  }

 private:
  static constexpr std::uint64_t kMany = 16;

  struct Pile {
    model::Call call;
    std::uint64_t count = 0, bytes = 0;
  };

  void add(const model::Call& call, std::uint64_t bytes) {
    Pile& pile = piles_.try_emplace(place_key(call), Pile{call}).first->second;
    ++pile.count;
    pile.bytes += bytes;
  }

  static Finding make_finding(const Pile& pile) {
    if (pile.bytes != 0) {
      return {.message =
                  fmt::format("{} outlive their graphs and are never freed", count_of(pile.count, "graph allocation")),
              .label = fmt::format("allocates {} in all", format_bytes(pile.bytes)),
              .help = "free the memory, in the graph or after its last launch; destroying the graph does not"};
    }
    return {
        .message = fmt::format("{} are never used again and never destroyed", count_of(pile.count, "executable graph")),
        .label = "instantiates each of them",
        .help = "destroy each executable graph after its last launch, or keep one and update it"};
  }

  std::unordered_map<const model::Stack*, const model::Executable*> newest_;
  std::unordered_map<const model::Executable*, std::uint64_t> superseded_at_;
  std::vector<model::AllocationRef> orphans_;
  std::size_t next_sweep_ = 0;
  std::map<std::string, Pile> piles_;
};

}  // namespace

const RuleEntry& graph_leak() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<GraphLeak>};
  return kEntry;
}

}  // namespace graphlint::analyzers
