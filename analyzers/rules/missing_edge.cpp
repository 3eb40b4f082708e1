#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analyzers/conflict_level.h"
#include "analyzers/describe.h"
#include "analyzers/rule.h"
#include "model/topology.h"

namespace graphlint::analyzers {
namespace {

constexpr RuleInfo kInfo{
    .id = "missing-edge",
    .level = Level::kError,
    .summary = "Two nodes of a graph touch the same bytes, one writes them, and no path orders the two.",
    .what_happens =
        "The nodes can run in either order or at once, so the result depends on timing and may be right for months. "
        "It is an error for two copies or memsets, a warning for one of those and a kernel, and a note for two "
        "kernels, which often share an array on purpose.",
    .why =
        "Only edges order a graph's nodes. The order in which they were captured or added means nothing across "
        "streams.",
    .bug = R"(produce<<<grid, block, 0, side>>>(data);
cudaEventRecord(done, side);
cudaMemcpyAsync(out, data, bytes, cudaMemcpyDefault, stream);
cudaStreamWaitEvent(stream, done);)",
    .fix = R"(produce<<<grid, block, 0, side>>>(data);
cudaEventRecord(done, side);
cudaStreamWaitEvent(stream, done);
cudaMemcpyAsync(out, data, bytes, cudaMemcpyDefault, stream);)",
    .stays_quiet =
        "Nodes that only read; disjoint ranges, pitched ones included; the bodies of one conditional node; "
        "programmatic edges.",
};

struct Access {
  std::size_t position;
  const model::Use* use;
};

// The accesses to one region that no later write to it has been ordered after, in topological order.
struct Cell {
  const model::Region* region = nullptr;
  bool is_written = false;
  std::vector<Cell*> neighbours;  // that overlap it
  std::vector<Access> writers, readers;
};

class Search {
 public:
  Search(const model::Graph& graph, Findings& findings) : graph_(graph), findings_(findings), topology_(graph) {}

  void run() {
    if (topology_.has_cycle() || topology_.is_serial()) return;
    for_each_access([this](Access access) {
      Cell& cell = cell_of(*access.use);
      cell.region = &access.use->region;
      cell.is_written |= access.use->may_write();
    });
    link_neighbours();
    for_each_access([this](Access access) { visit(access); });
  }

 private:
  template <class Visit>
  void for_each_access(Visit visit) {
    for (std::size_t position = 0; position < topology_.nodes().size(); ++position) {
      const model::Node& node = *topology_.nodes()[position];
      for (const model::Use& use : node.action->uses) {
        if (node.enabled && use.access != model::Access::kNone && use.evidence != model::Evidence::kPadding)
          visit(Access{position, &use});
      }
    }
  }

  // Accesses of one cell give findings of one level, so a later one can stand in for an earlier.
  Cell& cell_of(const model::Use& use) {
    const model::Region& r = use.region;
    return cells_[{r.address, r.width, r.height, r.pitch, r.depth, r.slice_pitch, use.is_exact(),
                   use.evidence < model::Evidence::kWord}];
  }

  // One sweep by address. Cells that are only read need not be compared with each other.
  void link_neighbours() {
    std::vector<Cell*> written, read;
    for (auto& [key, cell] : cells_) {
      for (std::vector<Cell*>* open : {&written, &read}) {
        if (open == &read && !cell.is_written) continue;
        std::erase_if(
            *open, [&cell = cell](const Cell* other) { return model::end_of(*other->region) <= cell.region->address; });
        for (Cell* other : *open) {
          if (!model::overlap(*other->region, *cell.region)) continue;
          other->neighbours.push_back(&cell);
          cell.neighbours.push_back(other);
        }
      }
      (cell.is_written ? written : read).push_back(&cell);
    }
  }

  void visit(Access access) {
    Cell& cell = cell_of(*access.use);
    const bool writes = access.use->may_write();
    for (Cell* other : cell.neighbours) {
      compare(other->writers, access);
      if (writes) compare(other->readers, access);
    }
    const std::size_t unordered_writers = compare(cell.writers, access);
    if (writes) {
      cell.readers.resize(compare(cell.readers, access));
      cell.writers.resize(unordered_writers);
    } else if (!cell.readers.empty() && topology_.precedes(cell.readers.back().position, access.position)) {
      cell.readers.pop_back();
    }
    (writes ? cell.writers : cell.readers).push_back(access);
  }

  // Reports the latest of the earlier accesses that is not ordered before this one. Returns how many there are up to
  // it.
  std::size_t compare(const std::vector<Access>& earlier, Access access) {
    for (std::size_t count = earlier.size(); count > 0; --count) {
      const Access other = earlier[count - 1];
      if (topology_.all_precede(other.position, access.position)) break;
      if (other.position == access.position || topology_.precedes(other.position, access.position)) continue;
      const bool is_later = node_of(access).id > node_of(other).id;
      report(is_later ? other : access, is_later ? access : other);
      return count;
    }
    return 0;
  }

  [[nodiscard]] const model::Node& node_of(Access access) const { return *topology_.nodes()[access.position]; }

  void report(Access first, Access second) {
    const model::Node& earlier = node_of(first);
    const model::Node& later = node_of(second);
    findings_.report(
        kInfo, level_of_conflict(*first.use, *second.use, Parallelism::kWithinGraph), later.action->call, [&] {
          if (!picture_) picture_ = model::snapshot(graph_);
          const model::AllocationRef& buffer = second.use->allocation;
          const std::string bytes =
              buffer
                  ? describe(*buffer)
                  : fmt::format("the memory at {:#x}", std::max(first.use->region.address, second.use->region.address));
          Finding finding{
              .message =
                  fmt::format("two nodes of {} touch the same memory with no path between them", name_of(*graph_.info)),
              .label = fmt::format("{} {} {}", describe(worker_of(later)), verb_of(*second.use), bytes),
              .details = {{fmt::format("{}{} {} at the same time", describe(earlier),
                                       earlier.action->call.stack != nullptr ? "," : "",
                                       describe_access(worker_of(earlier), *first.use)),
                           earlier.action->call}},
              .help = later.action->capture != model::CaptureNumber::kNone
                          ? "make this stream wait for an event recorded after the other node"
                          : "add an edge between the two nodes",
              .picture = {
                  .graph = picture_, .nodes = {earlier.id, later.id}, .missing_edges = {{earlier.id, later.id}}}};
          for (const model::Node* node : {&later, &earlier}) {
            if (node->action->kernel != nullptr) finding.kernels.push_back(node->action->kernel);
          }
          if (finding.kernels.size() == 2)
            finding.details.push_back({"this is fine if the two kernels work on different parts of it"});
          return finding;
        });
  }

  using Key =
      std::tuple<model::Address, std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t, bool, bool>;

  const model::Graph& graph_;
  Findings& findings_;
  model::Topology topology_;
  std::map<Key, Cell> cells_;
  std::shared_ptr<const model::Graph> picture_;
};

void check_graph(const model::Graph& graph, Findings& findings) { Search(graph, findings).run(); }

class MissingEdge final : public Rule {
 public:
  using Rule::Rule;

  void on_launch(model::Launch& launch) override {
    if (launch.changes.graph && !launch.executable.condemned) check_graph(launch.executable.graph(), findings_);
  }
};

}  // namespace

const RuleEntry& missing_edge() {
  static constexpr RuleEntry kEntry{kInfo, make_rule<MissingEdge>, check_graph};
  return kEntry;
}

}  // namespace graphlint::analyzers
