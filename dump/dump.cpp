#include "dump/dump.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "analyzers/describe.h"
#include "analyzers/rule.h"
#include "dump/dump_text.h"
#include "dump/label.h"
#include "model/topology.h"
#include "text/encoding.h"

namespace graphlint::dump {
namespace {

using cgraph::attribute;
using model::NodeKind;

using Kernels = std::map<std::string, model::Kernel>;

struct Dump {
  std::vector<std::shared_ptr<model::Graph>> graphs;
  std::shared_ptr<Kernels> kernels = std::make_shared<Kernels>();
  std::vector<std::string> node_names;  // by NodeId, from 1
  bool lacks_addresses = false, has_unknown_nodes = false;
};

// Child graphs and conditional bodies are sibling clusters, which their owner's label names.
class Importer {
 public:
  Importer(const DumpText& text, Agraph_t* root) : text_(text), root_(root) {}

  Dump run() && {
    read_clusters();
    for (Cluster* cluster : in_order_) {
      if (cluster->has_owner) continue;
      const auto number = static_cast<std::uint32_t>(dump_.graphs.size() + 1);
      allocations_.clear();
      dump_.graphs.push_back(build(*cluster, number, 0));
      dump_.graphs.back()->info =
          std::make_shared<model::GraphInfo>(model::GraphInfo{.number = number,
                                                              .origin = model::GraphInfo::Origin::kDump,
                                                              .name = cluster->name,
                                                              .process = {model::ProcessName::Kind::kDump}});
    }
    for (const Cluster* cluster : in_order_) {
      if (!cluster->is_built) text_.refuse_at(cluster->name, "its child graphs contain each other");
    }
    return std::move(dump_);
  }

 private:
  struct Cluster {
    std::string name;
    Agraph_t* source = nullptr;
    std::vector<std::pair<Agnode_t*, DumpedNode>> nodes{};
    bool has_owner = false, is_built = false;
  };
  struct Place {
    const Cluster* cluster;
    std::size_t index;
  };

  [[noreturn]] void refuse(Agnode_t* node, std::string_view problem) const {
    const std::string name = agnameof(node);
    text_.refuse_at(name, fmt::format("it is no CUDA graph dump: node \"{:.80}\" {}", name, problem));
  }

  void read_clusters() {
    for (Agraph_t* source = agfstsubg(root_); source != nullptr; source = agnxtsubg(source)) {
      const std::string name(attribute(source, "label"));
      if (!is_graph_name(name)) continue;
      const auto [entry, is_new] = clusters_.emplace(name, Cluster{name, source});
      if (!is_new) text_.refuse_at(name, fmt::format("two clusters are named {:.80}", name));
      in_order_.push_back(&entry->second);
    }
    std::ranges::sort(in_order_, {}, [](const Cluster* cluster) -> std::uint64_t { return AGSEQ(cluster->source); });
    for (Cluster* cluster : in_order_) read_nodes(*cluster);
    for (Agnode_t* node = agfstnode(root_); node != nullptr; node = agnxtnode(root_, node)) {
      if (!places_.contains(node)) refuse(node, "is in no cluster labelled graph_N");
    }
    if (clusters_.empty()) text_.refuse(1, "it is no CUDA graph dump: it has no cluster labelled graph_N");
  }

  void read_nodes(Cluster& cluster) {
    for (Agnode_t* node = agfstnode(cluster.source); node != nullptr; node = agnxtnode(cluster.source, node)) {
      if (!places_.emplace(node, Place{&cluster, cluster.nodes.size()}).second) refuse(node, "is in two graphs");
      std::optional<DumpedNode> dumped = read_label(attribute(node, "shape"), attribute(node, "label"));
      if (!dumped) refuse(node, "has no label with an id and a kind");
      for (const std::string& name : dumped->graphs) {
        const auto inner = clusters_.find(name);
        if (inner == clusters_.end()) refuse(node, fmt::format("holds {:.80}, which is not in the file", name));
        if (std::exchange(inner->second.has_owner, true))
          refuse(node, fmt::format("holds {:.80}, which another node holds", name));
      }
      cluster.nodes.emplace_back(node, std::move(*dumped));
    }
  }

  std::shared_ptr<model::Graph> build(Cluster& cluster, std::uint32_t owner, int depth) {
    if (depth >= model::kMaxNesting) text_.refuse_at(cluster.name, "its graphs nest deeper than the limit of 64");
    cluster.is_built = true;
    auto graph = std::make_shared<model::Graph>();
    for (const auto& [source, dumped] : cluster.nodes) {
      dump_.node_names.emplace_back(agnameof(source));
      const std::uint64_t serial = dump_.node_names.size();
      model::Node node{.id = model::NodeId{serial},
                       .action = make_action(dumped, {.serial = serial}, owner),
                       .dependencies = dependencies_of(source, cluster)};
      for (const std::string& name : dumped.graphs) node.graphs.push_back(build(clusters_.at(name), owner, depth + 1));
      graph->nodes.push_back(std::move(node));
    }
    return graph;
  }

  // A verbose dump gives each edge's position among its head's dependencies.
  std::vector<model::Node::Dependency> dependencies_of(Agnode_t* node, const Cluster& cluster) const {
    std::vector<Agedge_t*> edges;
    for (Agedge_t* edge = agfstin(root_, node); edge != nullptr; edge = agnxtin(root_, edge)) edges.push_back(edge);
    std::ranges::stable_sort(edges, {}, [](Agedge_t* edge) { return number_in(attribute(edge, "headlabel")); });
    std::vector<model::Node::Dependency> dependencies;
    for (Agedge_t* edge : edges) {
      const Place& from = places_.at(agtail(edge));
      if (from.cluster != &cluster) refuse(node, "depends on a node of another graph");
      dependencies.push_back({from.index});
    }
    return dependencies;
  }

  std::shared_ptr<model::Action> make_action(const DumpedNode& dumped, const model::Call& call, std::uint32_t owner) {
    auto action = std::make_shared<model::Action>(model::Action{.kind = dumped.kind,
                                                                .call = call,
                                                                .grid = dumped.grid,
                                                                .block = dumped.block,
                                                                .shared_bytes = dumped.shared_bytes,
                                                                .value = dumped.value,
                                                                .event = dumped.event});
    dump_.has_unknown_nodes |= dumped.kind == NodeKind::kUnknown;
    if (dumped.kind == NodeKind::kKernel) action->kernel = &kernel_named(dumped.kernel);
    if (dumped.kind == NodeKind::kAllocation || dumped.kind == NodeKind::kFree) {
      dump_.lacks_addresses |= dumped.regions.empty();
      if (dumped.regions.empty()) return action;
      const model::Region& region = dumped.regions.front();
      const auto allocation = dumped.kind == NodeKind::kFree ? find(region.address) : allocate(region, call, owner);
      if (allocation) allocation->graph_memory->freed_by_owner = dumped.kind == NodeKind::kFree;
      action->allocation = allocation;
      return action;
    }
    for (const model::Region& region : dumped.regions) {
      dump_.lacks_addresses |= region.address == 0;
      const model::Access access = region.address == 0                                    ? model::Access::kNone
                                   : region.direction == model::Region::Direction::kWrite ? model::Access::kWrite
                                                                                          : model::Access::kRead;
      action->uses.push_back({{region, access}, find(region.address)});
    }
    return action;
  }

  const model::Kernel& kernel_named(const std::string& name) {
    const auto [entry, is_new] = dump_.kernels->try_emplace(name);
    if (is_new) entry->second = model::make_kernel({.name = name});
    return entry->second;
  }

  // A freed allocation keeps its addresses until they are handed out again, so that a late use still finds it.
  std::shared_ptr<model::Allocation> allocate(const model::Region& region, const model::Call& call,
                                              std::uint32_t owner) {
    auto allocation = std::make_shared<model::Allocation>();
    allocation->number = call.serial;
    allocation->kind = model::MemoryKind::kGraph;
    allocation->begin = region.address;
    allocation->size = std::min(region.width, UINT64_MAX - region.address);
    allocation->made = call;
    allocation->graph_memory = std::make_unique<model::Allocation::GraphMemory>();
    allocation->graph_memory->owner = owner;
    allocations_.erase(allocations_.lower_bound(allocation->begin), allocations_.lower_bound(allocation->end()));
    return allocations_[region.address] = allocation;
  }

  [[nodiscard]] std::shared_ptr<model::Allocation> find(model::Address address) const {
    const auto after = allocations_.upper_bound(address);
    if (after == allocations_.begin()) return nullptr;
    const auto& before = std::prev(after)->second;
    return before->contains(address) ? before : nullptr;
  }

  const DumpText& text_;
  Agraph_t* root_;
  std::map<std::string, Cluster> clusters_;
  std::vector<Cluster*> in_order_;
  std::unordered_map<Agnode_t*, Place> places_;
  std::map<model::Address, std::shared_ptr<model::Allocation>> allocations_;
  Dump dump_;
};

Dump import(const DumpText& text) {
  const cgraph::Session session;
  const cgraph::OwnedGraph root = text.parse(session);
  if (agisdirected(root.get()) == 0) text.refuse(1, "it is no CUDA graph dump: its graph is not directed");
  return Importer(text, root.get()).run();
}

std::set<std::string> blind_spots_of(const Dump& dump) {
  std::string skipped;
  for (const analyzers::RuleEntry* rule : analyzers::all_rules()) {
    if (rule->check_graph == nullptr) skipped += fmt::format("{}{}", skipped.empty() ? "" : ", ", rule->info.id);
  }
  std::set<std::string> blind_spots{
      "a dump holds no kernel arguments, calls or launches, so these rules could not run: " + skipped};
  if (dump.lacks_addresses)
    blind_spots.insert("a plain dump has no addresses to check; write it with cudaGraphDebugDotFlagsVerbose");
  if (dump.has_unknown_nodes) blind_spots.insert("the dump has a kind of node that graphlint does not know");
  for (const auto& graph : dump.graphs) {
    if (model::Topology(*graph).has_cycle()) {
      blind_spots.insert(fmt::format("the order of nodes in {}: its edges form a cycle, which CUDA cannot instantiate",
                                     analyzers::name_of(*graph->info)));
    }
  }
  return blind_spots;
}

// With no source lines, the dump's own names are the only way to find a node.
void name_nodes(analyzers::Finding& finding, const Dump& dump) {
  constexpr std::size_t kMostNames = 4;
  const auto& nodes = finding.picture.nodes;
  std::string names;
  for (std::size_t at = 0; at < std::min(nodes.size(), kMostNames); ++at)
    names += (at == 0 ? "" : ", ") + dump.node_names.at(static_cast<std::size_t>(nodes[at]) - 1);
  if (!names.empty()) finding.details.push_back({"in the dump: " + names});
}

}  // namespace

bool is_dump(const trace::Path& path) {
  constexpr std::size_t kEnoughForComments = 64 << 10;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  const std::string start = trace::read_file(path, kEnoughForComments);
  // What a file in UTF-16 holds cannot be told, so its name decides, and it is then refused as a dump.
  if (text::is_utf16(start)) return path.extension() == ".dot" || path.extension() == ".gv";
  return DumpText(start, path.string()).begins_like_dot();
}

analyzers::Analysis check_dump(const trace::Path& path) {
  return check_dump_text(trace::read_file(path, kLargestDump + 1), path.string());
}

analyzers::Analysis check_dump_text(std::string_view text, const std::string& name) {
  const Dump dump = import(DumpText(text, name));
  analyzers::Analysis analysis{
      .processes = {{.name = {model::ProcessName::Kind::kDump},
                     .ending = events::ProcessEnded::How::kFinished,
                     .graphs = static_cast<std::uint32_t>(dump.graphs.size()),
                     .working_graphs = static_cast<std::uint32_t>(
                         std::ranges::count_if(dump.graphs, [](const auto& graph) { return model::has_work(*graph); })),
                     .nodes = dump.node_names.size()}},
      .blind_spots = blind_spots_of(dump),
      .symbols = {dump.kernels}};
  analyzers::Findings findings;
  for (const auto& graph : dump.graphs) {
    analysis.graphs.push_back({.graph = graph});
    for (const analyzers::RuleEntry* rule : analyzers::all_rules()) {
      if (rule->check_graph != nullptr) rule->check_graph(*graph, findings);
    }
  }
  analysis.blind_spots.insert(findings.blind_spots().begin(), findings.blind_spots().end());
  analysis.findings = findings.take(name);
  for (analyzers::Finding& finding : analysis.findings) name_nodes(finding, dump);
  return analysis;
}

}  // namespace graphlint::dump
