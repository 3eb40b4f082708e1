// The output of `graphlint graphs`: the graphs of each line, every graph or one, and their buffers.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "analyzers/analysis.h"

namespace graphlint::report {

// `chosen` is null to list them all. A chosen graph always has its buffers listed.
std::string graphs_as_text(const analyzers::Analysis& analysis, const analyzers::GraphRecord* chosen,
                           bool with_buffers = false);
std::string sites_as_text(const analyzers::Analysis& analysis);
std::string graphs_as_json(const analyzers::Analysis& analysis, const analyzers::GraphRecord* chosen,
                           bool with_buffers = false);

using NodesById = std::unordered_map<model::NodeId, const model::Node*>;
NodesById nodes_by_id(const model::Graph& graph);

std::map<model::NodeKind, std::uint64_t> nodes_by_kind(const model::Graph& graph);
std::string_view name_of(model::GraphInfo::Origin origin);

}  // namespace graphlint::report
