#include "model/topology.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/topological_sort.hpp>
#include <boost/range/iterator_range.hpp>
#include <optional>

namespace graphlint::model {
namespace {

using Flat = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, const Node*>;
using Vertex = Flat::vertex_descriptor;

// A node with graphs inside is followed by each of them in turn, and ends at a vertex that stands for no node.
Vertex add_graph(Flat& flat, const Graph& graph, Vertex entry) {
  std::vector<Vertex> begins, ends;
  for (const Node& node : graph.nodes) {
    begins.push_back(add_vertex(&node, flat));
    ends.push_back(begins.back());
    for (const auto& inner : node.graphs) ends.back() = add_graph(flat, *inner, ends.back());
  }
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    if (graph.nodes[index].dependencies.empty()) add_edge(entry, begins[index], flat);
    for (const Node::Dependency dependency : graph.nodes[index].dependencies)
      add_edge(ends[dependency.index], begins[index], flat);
  }
  const Vertex exit = add_vertex(nullptr, flat);
  if (graph.nodes.empty()) add_edge(entry, exit, flat);
  for (const Node::Dependency sink : sinks_of(graph)) add_edge(ends[sink.index], exit, flat);
  return exit;
}

// A position in topological order, counted from the start for a forward search and from the end for a backward one.
using Rank = std::uint32_t;
constexpr Rank kNever = UINT32_MAX;

// One direction's view of the chains, and one search through it that can be advanced an edge at a time.
class Search {
 public:
  explicit Search(std::vector<std::uint32_t> chain_of) : chain_of_(std::move(chain_of)), chains_(chain_of_.size()) {}

  void add_edge(Rank from, Rank to) {
    if (chain_of_[from] != chain_of_[to]) chains_[chain_of_[from]].exits.emplace_back(from, to);
  }

  void finish_edges() {
    for (Chain& chain : chains_) std::ranges::sort(chain.exits);
  }

  void start(Rank from, Rank goal) {
    for (const std::uint32_t chain : touched_) chains_[chain].reached = kNever;
    touched_.clear();
    pending_.clear();
    goal_ = goal;
    found_ = false;
    reach(from);
  }

  // The answer, once it is known.
  std::optional<bool> step() {
    if (found_ || pending_.empty()) return found_;
    auto& [next, end] = pending_.back();
    const Rank target = next->second;
    if (++next == end) pending_.pop_back();
    reach(target);
    return std::nullopt;
  }

 private:
  using Exits = std::vector<std::pair<Rank, Rank>>;
  struct Chain {
    Exits exits;
    Rank reached = kNever;
  };

  void reach(Rank rank) {
    Chain& chain = chains_[chain_of_[rank]];
    if (rank > goal_ || rank >= chain.reached) return;
    found_ |= chain_of_[rank] == chain_of_[goal_];
    const auto exits_from = [&chain](Rank from) {
      return std::ranges::lower_bound(std::as_const(chain.exits), std::pair<Rank, Rank>(from, 0));
    };
    const auto begin = exits_from(rank), end = exits_from(std::min(chain.reached, goal_));
    if (begin != end) pending_.emplace_back(begin, end);
    if (chain.reached == kNever) touched_.push_back(chain_of_[rank]);
    chain.reached = rank;
  }

  std::vector<std::uint32_t> chain_of_;
  std::vector<Chain> chains_;
  std::vector<std::uint32_t> touched_;
  std::vector<std::pair<Exits::const_iterator, Exits::const_iterator>> pending_;
  Rank goal_ = 0;
  bool found_ = false;
};

}  // namespace

class Topology::Index {
 public:
  explicit Index(const Graph& graph) {
    Flat flat;
    add_graph(flat, graph, add_vertex(nullptr, flat));
    std::vector<Vertex> order;
    try {
      boost::topological_sort(flat, std::back_inserter(order));
    } catch (const boost::not_a_dag&) {
      has_cycle = true;
      return;
    }
    std::ranges::reverse(order);
    last_ = static_cast<Rank>(order.size() - 1);
    std::vector<Rank> rank_of(order.size());
    for (Rank rank = 0; rank <= last_; ++rank) {
      rank_of[order[rank]] = rank;
      if (flat[order[rank]] == nullptr) continue;
      nodes.push_back(flat[order[rank]]);
      ranks_.push_back(rank);
    }
    std::vector<std::pair<Rank, Rank>> edges;
    for (Rank rank = 0; rank <= last_; ++rank) {
      for (const Vertex next : boost::make_iterator_range(adjacent_vertices(order[rank], flat)))
        edges.emplace_back(rank, rank_of[next]);
    }
    find_barriers(edges);
    if (!is_serial) cut_into_chains(edges);
  }

  bool precedes(std::size_t first, std::size_t second) {
    const Rank from = ranks_[first], to = ranks_[second];
    if (from >= to || next_barrier_[from] <= to) return from < to;
    forward_->start(from, to);
    backward_->start(last_ - to, last_ - from);
    for (;;) {
      if (const auto answer = forward_->step()) return *answer;
      if (const auto answer = backward_->step()) return *answer;
    }
  }

  [[nodiscard]] bool all_precede(std::size_t first, std::size_t second) const {
    return first < second && next_barrier_[ranks_[first]] <= ranks_[second];
  }

  bool has_cycle = false, is_serial = true;
  std::vector<const Node*> nodes;

 private:
  // A barrier is ordered with every other vertex: all before it lead to it, and all after it come from it.
  void find_barriers(const std::vector<std::pair<Rank, Rank>>& edges) {
    std::vector<Rank> first_next(last_ + 1, last_), last_previous(last_ + 1, 0);
    for (const auto& [from, to] : edges) {
      first_next[from] = std::min(first_next[from], to);
      last_previous[to] = std::max(last_previous[to], from);
    }
    std::vector<bool> all_lead_to(last_ + 1);
    for (Rank rank = 0, furthest = 0; rank <= last_; ++rank) {
      all_lead_to[rank] = furthest <= rank;
      furthest = std::max(furthest, first_next[rank]);
    }
    next_barrier_.resize(last_ + 1);
    for (Rank rank = last_ + 1, earliest = last_, barrier = last_; rank-- > 0;) {
      const bool is_barrier = all_lead_to[rank] && earliest >= rank;
      is_serial &= is_barrier;
      next_barrier_[rank] = barrier = is_barrier ? rank : barrier;
      earliest = std::min(earliest, last_previous[rank]);
    }
  }

  void cut_into_chains(const std::vector<std::pair<Rank, Rank>>& edges) {
    std::vector<std::uint32_t> chain_of(last_ + 1, kNever);
    std::vector<bool> is_continued(last_ + 1);
    for (const auto& [from, to] : edges) {
      if (chain_of[from] == kNever) chain_of[from] = from;
      if (is_continued[from] || chain_of[to] != kNever) continue;
      chain_of[to] = chain_of[from];
      is_continued[from] = true;
    }
    if (chain_of[last_] == kNever) chain_of[last_] = last_;
    forward_.emplace(chain_of);
    backward_.emplace(std::vector(chain_of.rbegin(), chain_of.rend()));
    for (const auto& [from, to] : edges) {
      forward_->add_edge(from, to);
      backward_->add_edge(last_ - to, last_ - from);
    }
    forward_->finish_edges();
    backward_->finish_edges();
  }

  Rank last_ = 0;
  std::vector<Rank> ranks_, next_barrier_;
  std::optional<Search> forward_, backward_;
};

Topology::Topology(const Graph& snapshot) : index_(std::make_unique<Index>(snapshot)) {}
Topology::~Topology() = default;

bool Topology::has_cycle() const { return index_->has_cycle; }
bool Topology::is_serial() const { return index_->is_serial; }
const std::vector<const Node*>& Topology::nodes() const { return index_->nodes; }
bool Topology::all_precede(std::size_t first, std::size_t second) const { return index_->all_precede(first, second); }
bool Topology::precedes(std::size_t first, std::size_t second) { return index_->precedes(first, second); }

}  // namespace graphlint::model
