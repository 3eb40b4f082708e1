#include "analyzers/describe.h"
#include "report/graph_listing.h"
#include "report/graph_sites.h"
#include "report/json_names.h"

namespace graphlint::report {
namespace {

Json place_of(const model::Call& call) {
  const model::Frame* frame = call.location();
  if (frame == nullptr) return nullptr;
  return {{"file", frame->file}, {"line", frame->line}, {"function", frame->function}};
}

Json worker_of(const model::Worker& worker) {
  Json json{{"kind", analyzers::name_of(worker.kind)},
            {"kernel", worker.kernel != nullptr ? Json(analyzers::name_of(*worker.kernel)) : Json()},
            {"location", place_of(worker.call)}};
  json.update(names_of(worker.scope));
  return json;
}

Json listed_buffer(const analyzers::GraphBuffer& buffer, const NodesById& nodes) {
  Json users = Json::array();
  const model::Allocation& allocation = *buffer.allocation;
  for (const model::NodeId id : buffer.nodes) {
    Json& user = users.emplace_back(worker_of(nodes.at(id)->worker()));
    user["operands"] = operands_of(*nodes.at(id), [&](const model::Allocation& used) { return &used == &allocation; });
  }
  Json json{{"name", allocation.name}};
  json.update(shape_of(allocation.layout));
  json.update({{"bytes", allocation.is_pageable() ? Json() : Json(allocation.size)},
               {"host", allocation.is_host()},
               {"allocated", place_of(allocation.made)},
               {"own", buffer.is_own},
               {"weight", allocation.is_weight},
               {"direction", name_of(buffer.direction)},
               {"input", buffer.is_input},
               {"output", buffer.is_output},
               {"never_refreshed", buffer.never_refreshed},
               {"never_read", buffer.never_read},
               {"last_writer", buffer.last_writer ? worker_of(*buffer.last_writer) : Json()},
               {"nodes", users}});
  return json;
}

Json graph_of(const analyzers::GraphRecord& record, bool with_buffers) {
  const model::GraphInfo& info = *record.graph->info;
  Json kinds = Json::object(), pools = Json::array();
  for (const auto& [kind, count] : nodes_by_kind(*record.graph)) kinds[std::string(analyzers::name_of(kind))] = count;
  for (const auto& pool : record.memory.pools) {
    pools.push_back(
        {{"number", pool.number}, {"reserved_bytes", pool.reserved_bytes}, {"live_bytes", pool.live_bytes}});
  }
  Json graph{{"number", info.number},
             {"name", info.name},
             {"process", info.process.text()},
             {"origin", name_of(info.origin)},
             {"location", place_of(info.made)},
             {"capture_failed", record.capture_failed},
             {"instantiated", record.instantiated},
             {"launches", info.launches},
             {"nodes", kinds},
             {"pools", pools},
             {"own_peak_bytes", record.memory.own_peak_bytes},
             {"outside_bytes", record.memory.outside_bytes}};
  if (!with_buffers) return graph;
  const NodesById nodes = nodes_by_id(*record.graph);
  Json& buffers = graph["buffers"] = Json::array();
  for (const analyzers::GraphBuffer& buffer : record.memory.buffers) buffers.push_back(listed_buffer(buffer, nodes));
  return graph;
}

Json listed_costs(const std::vector<GraphSite::Cost>& costs) {
  Json listed = Json::array();
  for (const auto& [call, amount] : costs) listed.push_back({{"location", place_of(call)}, {"per_launch", amount}});
  return listed;
}

Json listed_site(const GraphSite& site) {
  Json numbers = Json::array();
  for (const analyzers::GraphRecord* record : site.graphs) numbers.push_back(record->graph->info->number);
  return {{"location", place_of(site.graphs.front()->graph->info->made)},
          {"graphs", numbers},
          {"launches", site.launches},
          {"difference", site.difference},
          {"reserved_bytes", site.reserved_bytes},
          {"copied_bytes", listed_costs(site.copied_bytes)},
          {"eager_launches", listed_costs(site.eager_launches)},
          {"waits", listed_costs(site.waits)}};
}

}  // namespace

std::string graphs_as_json(const analyzers::Analysis& analysis, const analyzers::GraphRecord* chosen,
                           bool with_buffers) {
  Json graphs = Json::array();
  for (const analyzers::GraphRecord& record : analysis.graphs) {
    if (chosen == nullptr || chosen == &record) graphs.push_back(graph_of(record, with_buffers || chosen != nullptr));
  }
  Json listing{{"version", 1}, {"incomplete", analyzers::totals_of(analysis).why_incomplete()}, {"graphs", graphs}};
  if (chosen == nullptr) {
    Json& sites = listing["sites"] = Json::array();
    for (const GraphSite& site : sites_of(analysis)) sites.push_back(listed_site(site));
  }
  return file_text_of(listing);
}

}  // namespace graphlint::report
