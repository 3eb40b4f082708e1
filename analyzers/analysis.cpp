#include "analyzers/analysis.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <iterator>

#include "analyzers/identity.h"

namespace graphlint::analyzers {
namespace {

template <class T>
void move_to_end(std::vector<T>& into, std::vector<T>& more) {
  std::ranges::move(more, std::back_inserter(into));
}

// Equal for graphs that would be drawn alike, but for their numbers and their launches.
std::size_t likeness_of(const GraphRecord& record) {
  const model::Graph& graph = *record.graph;
  std::size_t hash = model::shape_hash(graph);
  boost::hash_combine(hash, place_key(graph.info->made) + graph.info->name);
  boost::hash_combine(hash, record.capture_failed);
  std::unordered_map<const model::Stack*, std::size_t> places;
  model::for_each_node(graph, [&](const model::Node& node) {
    const model::Action& action = *node.action;
    const auto [place, is_new] = places.try_emplace(action.call.stack);
    if (is_new) place->second = std::hash<std::string>()(place_key(action.call));
    boost::hash_combine(hash, place->second);
    boost::hash_combine(hash, std::tuple_cat(action.grid.fields(), action.block.fields()));
    if (action.kernel != nullptr) boost::hash_combine(hash, std::hash<std::string>()(action.kernel->mangled));
    for (const model::Use& use : action.uses) boost::hash_combine(hash, use.is_exact() ? use.region.width : 0);
  });
  return hash;
}

}  // namespace

void MergedAnalysis::add(Analysis more) {
  std::set<const model::GraphInfo*> drawn;
  for (Finding& finding : more.findings) drawn.insert(add(std::move(finding)));
  if (keep_ == KeepGraphs::kDistinct) drop_equal_graphs(more.graphs, drawn);
  move_to_end(all_.processes, more.processes);
  move_to_end(all_.runs, more.runs);
  move_to_end(all_.graphs, more.graphs);
  move_to_end(all_.symbols, more.symbols);
  all_.blind_spots.merge(more.blind_spots);
  all_.source_files.merge(more.source_files);
  all_.equal_graphs += more.equal_graphs;
  all_.cut_off |= more.cut_off;
}

const model::GraphInfo* MergedAnalysis::add(Finding finding) {
  const auto [entry, is_new] = by_key_.try_emplace(finding.key, Known{all_.findings.size(), {}});
  Finding& known = is_new ? all_.findings.emplace_back(Finding{.occurrences = 0}) : all_.findings[entry->second.index];

  std::vector<model::ProcessName> processes = std::move(known.processes);
  for (const model::ProcessName& process : finding.processes) {
    if (entry->second.processes.insert(process).second) processes.push_back(process);
  }
  const std::uint64_t occurrences = known.occurrences + finding.occurrences;
  auto explanations = std::move(known.explanations);
  explanations.merge(finding.explanations);

  const bool takes_over = is_new || finding.level > known.level;
  if (takes_over) known = std::move(finding);
  known.processes = std::move(processes);
  known.occurrences = occurrences;
  known.explanations = std::move(explanations);
  return takes_over && known.picture.graph ? known.picture.graph->info.get() : nullptr;
}

// A process's own graphs all stay, however alike, unless an earlier process had their like.
void MergedAnalysis::drop_equal_graphs(std::vector<GraphRecord>& graphs,
                                       const std::set<const model::GraphInfo*>& needed) {
  std::unordered_set<std::size_t> hashes;
  all_.equal_graphs += std::erase_if(graphs, [&](const GraphRecord& record) {
    if (record.graph->info->origin == model::GraphInfo::Origin::kDump) return false;
    const std::size_t hash = likeness_of(record);
    hashes.insert(hash);
    return graph_hashes_.contains(hash) && !needed.contains(record.graph->info.get());
  });
  graph_hashes_.merge(hashes);
}

}  // namespace graphlint::analyzers
