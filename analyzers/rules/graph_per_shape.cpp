#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analyzers/describe.h"
#include "analyzers/graph_shapes.h"
#include "analyzers/rule.h"
#include "model/process.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "graph-per-shape",
    .level = Level::kNote,
    .summary = "One line keeps many graphs that differ only in their sizes.",
    .what_happens =
        "The results are right, but each new size costs a capture, and memory for as long as its graph lives. It is "
        "reported from ten sizes up, with the memory in their pools.",
    .why = "A graph fixes every shape and grid, so a program that captures on demand makes one for each that it meets.",
    .bug = R"code(compiled(tokens)  # of any length)code",
    .fix = R"code(compiled(pad(tokens, (0, -len(tokens) % 256))))code",
    .stays_quiet = "A few buckets, graphs with other work, and graphs that replace each other.",
};

constexpr std::size_t kManySizes = 10;

class GraphPerShape final : public Rule {
 public:
  using Rule::Rule;

  void on_instantiated(const model::Executable& executable) override {
    const GraphShape shape = shape_of(executable.graph());
    Site& site = sites_
                     .try_emplace({executable.info().made.location(), shape.work, process_.tests().current()},
                                  Site{sites_.size()})
                     .first->second;
    site.live[shape.sizes].insert(&executable);
    members_[&executable] = {&site, shape.sizes};
  }

  // A site is measured when it is about to shrink from its largest.
  void on_executable_retired(const model::Executable& executable, bool /*destroyed*/) override {
    const auto member = members_.extract(&executable);
    if (!member) return;
    const auto [site, sizes] = member.mapped();
    if (site->live.size() >= std::max(kManySizes, site->sizes + site->sizes / 8 + 1)) measure(*site);
    site->live[sizes].erase(&executable);
    if (site->live[sizes].empty()) site->live.erase(sizes);
  }

  void on_process_end() override {
    std::map<std::size_t, const Site*> in_order;
    for (const auto& [key, site] : sites_) {
      if (site.graph) in_order[site.order] = &site;
    }
    for (const auto& [order, site] : in_order) {
      const model::GraphInfo& info = *site->graph->info;
      findings_.report(kInfo, {.level = Level::kNote, .call = info.made},
                       [site = site] { return make_finding(*site); });
    }
  }

 private:
  struct Site {
    std::size_t order = 0;
    std::map<std::size_t, std::set<const model::Executable*>> live{};  // by their sizes

    std::size_t sizes = 0, pools = 0;
    std::uint64_t launches = 0, reserved_bytes = 0;
    std::string difference{};
    std::shared_ptr<const model::Graph> graph{};
  };

  static void measure(Site& site) {
    std::vector<const model::Executable*> executables;
    for (const auto& [sizes, alike] : site.live) executables.insert(executables.end(), alike.begin(), alike.end());
    std::ranges::sort(executables, {}, [](const model::Executable* one) { return one->instantiated.serial; });
    std::vector<const model::Graph*> graphs;
    std::set<const model::Pool*> pools;
    site.launches = site.reserved_bytes = 0;
    for (const model::Executable* executable : executables) {
      graphs.push_back(&executable->graph());
      site.launches += executable->launches;
      model::for_each_use(executable->graph(), [&](const model::Node& /*node*/, const model::Use& use) {
        const model::Pool* pool = use.allocation ? use.allocation->pool.get() : nullptr;
        if (pool != nullptr && use.allocation->produced_in != model::CaptureNumber::kNone && pools.insert(pool).second)
          site.reserved_bytes += std::max(pool->reserved_bytes, pool->live_bytes);
      });
    }
    site.sizes = site.live.size();
    site.pools = pools.size();
    site.difference = what_differs(graphs);
    site.graph = executables.front()->snapshot();
  }

  static Finding make_finding(const Site& site) {
    Finding finding{.message = fmt::format("one line keeps a graph for each of {} shapes", site.sizes),
                    .label = fmt::format("makes them, for {} in all", count_of(site.launches, "launch")),
                    .details = {{"they differ in " + site.difference}},
                    .help = site.pools > 1
                                ? "pad the sizes to a few buckets, and capture them into one pool, the largest first"
                                : "pad the sizes to a few buckets",
                    .picture = {.graph = site.graph}};
    if (site.reserved_bytes != 0) {
      finding.details.push_back({fmt::format("{} is reserved in their {}", format_bytes(site.reserved_bytes),
                                             site.pools > 1 ? count_of(site.pools, "pool") : "pool")});
    }
    return finding;
  }

  std::map<std::tuple<const model::Frame*, std::size_t, const model::Test*>, Site> sites_;
  std::map<const model::Executable*, std::pair<Site*, std::size_t>> members_;
};

}  // namespace

const RuleEntry& graph_per_shape() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<GraphPerShape>};
  return kEntry;
}

}  // namespace graphlint::analyzers
