#include "report/graph_sites.h"

#include <algorithm>
#include <map>

#include "analyzers/graph_shapes.h"
#include "analyzers/identity.h"

namespace graphlint::report {
namespace {

std::vector<GraphSite::Cost> costs_at(const GraphSite& site, analyzers::Upkeep::Kind kind) {
  std::map<std::string, GraphSite::Cost> by_line;
  std::uint64_t launches = 0;
  for (const analyzers::GraphRecord* record : site.graphs) {
    launches += record->upkeep.launches;
    for (const auto& [key, item] : record->upkeep.items) {
      if (item.kind != kind || item.amount == 0) continue;
      by_line.try_emplace(analyzers::place_key(item.call), GraphSite::Cost{item.call}).first->second.amount +=
          static_cast<double>(item.amount);
    }
  }
  std::vector<GraphSite::Cost> costs;
  costs.reserve(by_line.size());
  for (const auto& [line, cost] : by_line) costs.push_back({cost.call, cost.amount / static_cast<double>(launches)});
  std::ranges::stable_sort(costs, std::greater(), &GraphSite::Cost::amount);
  return costs;
}

void sum_up(GraphSite& site) {
  std::map<std::pair<model::ProcessName, std::uint32_t>, std::uint64_t> pools;
  std::vector<const model::Graph*> working;
  for (const analyzers::GraphRecord* record : site.graphs) {
    std::uint64_t nodes = 0;
    model::for_each_node(*record->graph, [&nodes](const model::Node& /*node*/) { ++nodes; });
    site.fewest_nodes = std::min(site.fewest_nodes, nodes);
    site.most_nodes = std::max(site.most_nodes, nodes);
    site.launches += record->graph->info->launches;
    site.most_outside_bytes = std::max(site.most_outside_bytes, record->memory.outside_bytes);
    for (const auto& pool : record->memory.pools) {
      std::uint64_t& reserved = pools[{record->graph->info->process, pool.number}];
      reserved = std::max(reserved, pool.reserved_bytes);
    }
    if (nodes != 0) working.push_back(record->graph.get());
  }
  site.pools = pools.size();
  for (const auto& [pool, reserved] : pools) site.reserved_bytes += reserved;
  site.difference = analyzers::what_differs(working);
  if (site.difference.empty() && working.size() > 1) site.difference = "neither work nor sizes";
  site.copied_bytes = costs_at(site, analyzers::Upkeep::Kind::kCopiedIn);
  site.eager_launches = costs_at(site, analyzers::Upkeep::Kind::kEagerLaunch);
  site.waits = costs_at(site, analyzers::Upkeep::Kind::kWait);
}

}  // namespace

std::vector<GraphSite> sites_of(const analyzers::Analysis& analysis) {
  std::vector<GraphSite> sites;
  std::map<std::string, std::size_t> positions;
  for (const analyzers::GraphRecord& record : analysis.graphs) {
    const model::GraphInfo& info = *record.graph->info;
    const auto [position, is_new] = positions.try_emplace(analyzers::place_key(info.made), sites.size());
    const bool is_alone = is_new || info.origin == model::GraphInfo::Origin::kDump;
    (is_alone ? sites.emplace_back() : sites[position->second]).graphs.push_back(&record);
  }
  std::ranges::for_each(sites, sum_up);
  return sites;
}

}  // namespace graphlint::report
