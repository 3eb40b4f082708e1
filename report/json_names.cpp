#include "report/json_names.h"

#include <algorithm>
#include <set>
#include <span>

#include "analyzers/describe.h"
#include "analyzers/operand.h"

namespace graphlint::report {
namespace {

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }
Json text_or_null(const std::string* text) { return text != nullptr ? Json(*text) : Json(); }

}  // namespace

Json names_of(const model::Scope* scope) {
  const model::Scope known = scope != nullptr ? *scope : model::Scope();
  return {{"operator", known.op != nullptr ? Json(known.op->name) : Json()},
          {"model", text_or_null(known.model)},
          {"module", text_or_null(known.module)},
          {"range", text_or_null(known.range)}};
}

Json shape_of(const model::Layout* layout) {
  if (layout == nullptr) return {{"type", nullptr}, {"shape", nullptr}};
  return {{"type", layout->type()}, {"shape", layout->sizes()}};
}

Json buffer_of(const analyzers::Finding& finding) {
  if (!finding.buffer_facts) return {};
  const analyzers::BufferFacts& facts = *finding.buffer_facts;
  Json buffer{{"name", text_or_null(facts.name)}};
  buffer.update(shape_of(facts.layout));
  buffer["bytes"] = facts.is_pageable ? Json() : Json(facts.end - facts.begin);
  return buffer;
}

Json operands_of(const model::Node& node, const std::function<bool(const model::Allocation&)>& is_chosen) {
  Json operands = Json::array();
  for (const auto& [use, direction] : analyzers::operands_of(*node.action)) {
    if (!use->allocation || !is_chosen(*use->allocation)) continue;
    Json operand{{"argument", text_or_null(analyzers::argument_name(node.worker(), *use))},
                 {"direction", name_of(direction)},
                 {"tensor", text_or_null(use->allocation->name)}};
    operand.update(shape_of(use->layout != nullptr ? use->layout : use->allocation->layout));
    operands.push_back(std::move(operand));
  }
  return operands;
}

const WorkLister::Index& WorkLister::index_of(const model::Graph& graph) {
  const auto [entry, is_new] = indices_.try_emplace(&graph);
  Index& index = entry->second;
  if (is_new) {
    index.numbers = analyzers::number_nodes(graph);
    index.nodes.resize(index.numbers.size());
    model::for_each_node(graph, [&index](const model::Node& node) { index.nodes[index.numbers.at(node.id)] = &node; });
  }
  return index;
}

Json WorkLister::work_of(const analyzers::Finding& finding) {
  constexpr std::size_t kMostListed = 16;
  const analyzers::Picture& picture = finding.picture;
  Json work = Json::array();
  const auto add = [&](const model::Worker& worker, Json number, Json operands) {
    Json entry{{"node", std::move(number)},
               {"kind", analyzers::name_of(worker.kind)},
               {"kernel", worker.kernel != nullptr ? Json(worker.kernel->full_name) : Json()}};
    entry.update(names_of(worker.scope));
    entry["location"] = location_of_(worker.call);
    entry["operands"] = std::move(operands);
    work.push_back(std::move(entry));
  };

  // By address, since the other side of a conflict may know the same bytes as another allocation.
  const std::set stale(picture.stale_buffers.begin(), picture.stale_buffers.end());
  const auto is_at_fault = [&](const model::Allocation& buffer) {
    const auto& facts = finding.buffer_facts;
    return !facts || stale.contains(buffer.number) || (buffer.begin < facts->end && facts->begin < buffer.end());
  };
  if (picture.graph && !picture.nodes.empty()) {
    const auto& [numbers, nodes] = index_of(*picture.graph);
    std::set<model::NodeId> listed;
    for (const model::NodeId id : picture.nodes) {
      if (listed.size() == kMostListed) break;
      if (!numbers.contains(id) || !listed.insert(id).second) continue;
      const model::Node& node = *nodes[numbers.at(id)];
      add(node.worker(), numbers.at(id), operands_of(node, is_at_fault));
    }
  }
  for (const model::Worker& worker :
       std::span(picture.outside_work).first(std::min(picture.outside_work.size(), kMostListed)))
    add(worker, nullptr, Json::array());
  return work;
}

}  // namespace graphlint::report
