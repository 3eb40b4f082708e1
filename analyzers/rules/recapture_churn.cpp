#include <fmt/core.h>

#include <map>

#include "analyzers/describe.h"
#include "analyzers/rule.h"
#include "model/frameworks/framework.h"
#include "model/process.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "recapture-churn",
    .level = Level::kNote,
    .summary = "One place instantiates the same topology again and again, for a launch or two each.",
    .what_happens =
        "The results are right, but instantiation costs far more than the launches save, so the program may be slower"
        " than it would be without graphs. It is reported from ten such graphs up.",
    .why = "Instantiation validates the whole graph and prepares its work. An update only rewrites parameters.",
    .bug = R"(cudaStreamEndCapture(stream, &graph);
cudaGraphExecDestroy(exec);
cudaGraphInstantiate(&exec, graph);)",
    .fix = R"(cudaStreamEndCapture(stream, &graph);
cudaGraphExecUpdate(exec, graph, &info);)",
    .stays_quiet = "Graphs that are launched more often, that differ in topology, or that are kept side by side.",
};

class RecaptureChurn final : public Rule {
 public:
  using Rule::Rule;

  void on_instantiated(const model::Executable& executable) override {
    Site& site = site_of(executable);
    site.replaced += site.discarded != 0 ? 1 : 0;
    site.discarded = 0;
    constexpr std::uint64_t kOften = 10;
    if (site.replaced + 1 >= kOften && !site.graph) {
      site.graph = executable.snapshot();
      site.call = executable.instantiated;
    }
  }

  void on_executable_retired(const model::Executable& executable, bool destroyed) override {
    if (destroyed && executable.launches >= 1 && executable.launches <= 2) ++site_of(executable).discarded;
  }

  void on_process_end() override {
    std::map<std::uint64_t, const Site*> in_order;
    for (const auto& [key, site] : sites_) {
      if (site.graph) in_order[site.call.serial] = &site;
    }
    for (const auto& [serial, site] : in_order) {
      findings_.report(
          kInfo, {.level = Level::kNote, .call = site->call, .graph = site->graph->info.get()}, [site = site] {
            return Finding{
                .message = fmt::format("the same topology is instantiated {}, for a launch or two each",
                                       times(site->replaced + 1)),
                .label = "instantiates " + count_of(site->graph->nodes.size(), "node"),
                .details = {{"the graphs are made at " + where(site->graph->info->made), site->graph->info->made}},
                .help = std::string(advice_for(model::Advice::kCaptureOnce, site->call,
                                               "keep one executable graph, and change it with cudaGraphExecUpdate")),
                .picture = {.graph = site->graph}};
          });
    }
  }

 private:
  struct Site {
    std::uint64_t discarded = 0;  // since the last instantiation here
    std::uint64_t replaced = 0;
    std::shared_ptr<const model::Graph> graph;
    model::Call call;
  };

  Site& site_of(const model::Executable& executable) {
    const model::Call& made = executable.instantiated;
    return sites_[{made.stack, model::shape_hash(executable.graph()), process_.tests().at(made.serial)}];
  }

  std::map<std::tuple<const model::Stack*, std::size_t, const model::Test*>, Site> sites_;
};

}  // namespace

const RuleEntry& recapture_churn() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<RecaptureChurn>};
  return kEntry;
}

}  // namespace graphlint::analyzers
