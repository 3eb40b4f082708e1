#include "analyzers/unordered_uses.h"

#include <algorithm>
#include <bit>
#include <span>

namespace graphlint::analyzers {
namespace {

bool counts(const model::Use& use) {
  return use.access != model::Access::kNone && use.certainty != model::Certainty::kPadding;
}

struct PlacedUse {
  std::size_t position;
  const model::Use* use;
};

// The accesses to one region that no later write to it has been ordered after, in topological order.
struct Cell {
  const model::Region* region = nullptr;
  bool is_written = false;
  std::vector<Cell*> neighbours;  // that overlap it
  std::vector<PlacedUse> writers, readers;
};

class Search {
 public:
  Search(const model::Graph& graph, const ReportUnordered& report) : report_(report), topology_(graph) {}

  bool run() {
    if (topology_.has_cycle() || topology_.is_serial()) return true;
    for_each_access([this](PlacedUse access) {
      Cell& cell = cell_of(*access.use);
      cell.region = &access.use->region;
      cell.is_written |= access.use->may_write();
    });
    const bool has_linked_all = link_neighbours();
    for_each_access([this](PlacedUse access) { visit(access); });
    return has_linked_all;
  }

 private:
  template <class Visit>
  void for_each_access(Visit visit) {
    for (std::size_t position = 0; position < topology_.nodes().size(); ++position) {
      const model::Node& node = *topology_.nodes()[position];
      model::for_each_use_and_alias(node, [&](const model::Use& use) {
        if (counts(use)) visit(PlacedUse{position, &use});
      });
    }
  }

  // Accesses of one cell give findings of one level, so a later one can stand in for an earlier.
  Cell& cell_of(const model::Use& use) {
    const model::Region& r = use.region;
    return cells_[{r.address, r.width, r.height, r.pitch, r.depth, r.slice_pitch, use.is_exact(), use.is_doubtful()}];
  }

  // One sweep by address. Cells that are only read need not be compared with each other.
  bool link_neighbours() {
    const std::size_t most_pairs = 2'000'000 + 64 * cells_.size();
    std::size_t pairs = 0;
    std::vector<Cell*> written, read;
    for (auto& [key, cell] : cells_) {
      for (std::vector<Cell*>* open : {&written, &read}) {
        if (open == &read && !cell.is_written) continue;
        std::erase_if(
            *open, [&cell = cell](const Cell* other) { return model::end_of(*other->region) <= cell.region->address; });
        if ((pairs += open->size()) > most_pairs) return false;
        for (Cell* other : *open) {
          if (!model::overlap(*other->region, *cell.region)) continue;
          other->neighbours.push_back(&cell);
          cell.neighbours.push_back(other);
        }
      }
      (cell.is_written ? written : read).push_back(&cell);
    }
    return true;
  }

  void visit(PlacedUse access) {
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

  // Reports the earlier accesses that are not ordered before this one, and returns the index of the latest plus one.
  std::size_t compare(const std::vector<PlacedUse>& earlier, PlacedUse access) {
    for (std::size_t count = earlier.size(); count > 0; --count) {
      const PlacedUse other = earlier[count - 1];
      if (topology_.all_precede(other.position, access.position)) break;
      if (is_ordered(other, access)) continue;
      report(other, access);
      // Many kernels in parallel on one array are common, and only a note.
      if (other.use->is_exact() || access.use->is_exact()) report_siblings(std::span(earlier).first(count), access);
      return count;
    }
    return 0;
  }

  // An edge from the last of `earlier` would not order those that run beside it, so each is a fault of its own.
  void report_siblings(std::span<const PlacedUse> earlier, PlacedUse access) {
    constexpr std::size_t kMostSiblings = 16;
    std::vector<PlacedUse> reported{earlier.back()};
    for (std::size_t back = 1; back < std::min(earlier.size(), kMostSiblings); ++back) {
      const PlacedUse other = earlier[earlier.size() - 1 - back];
      const auto follows = [&](PlacedUse later) { return is_ordered(other, later); };
      if (follows(access) || std::ranges::any_of(reported, follows)) continue;
      report(other, access);
      reported.push_back(other);
    }
  }

  bool is_ordered(PlacedUse first, PlacedUse second) {
    return first.position == second.position || topology_.precedes(first.position, second.position);
  }

  void report(PlacedUse first, PlacedUse second) {
    report_({*topology_.nodes()[first.position], *first.use}, {*topology_.nodes()[second.position], *second.use});
  }

  using Key =
      std::tuple<model::Address, std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t, bool, bool>;

  const ReportUnordered& report_;
  model::Topology topology_;
  std::map<Key, Cell> cells_;
};

}  // namespace

bool find_unordered_uses(const model::Graph& snapshot, const ReportUnordered& report) {
  return Search(snapshot, report).run();
}

UseIndex::UseIndex(const model::Graph& graph, const std::vector<model::NodeEdit>& edits) : topology_(graph) {
  if (topology_.is_serial()) return;
  for (const model::Node* node : topology_.nodes()) positions_.emplace(node, positions_.size());
  for (const model::Node* node : topology_.nodes())
    model::for_each_use_and_alias(*node, [&](const model::Use& use) { add({*node, use}); });
  for (const model::NodeEdit& edit : edits) {
    for (const model::Use& use : edit.gained) remove({*edit.node, use});
    for (const model::Use& use : edit.lost) add({*edit.node, use});
  }
}

void UseIndex::apply(const std::vector<model::NodeEdit>& edits, const ReportUnordered& report) {
  if (positions_.empty()) return;
  for (const model::NodeEdit& edit : edits) {
    for (const model::Use& use : edit.lost) remove({*edit.node, use});
  }
  for (const model::NodeEdit& edit : edits) {
    for (const model::Use& use : edit.gained) {
      find_unordered({*edit.node, use}, report);
      add({*edit.node, use});
    }
  }
}

void UseIndex::find_unordered(NodeUse mine, const ReportUnordered& report) {
  if (!counts(mine.use)) return;
  const std::size_t position = positions_.at(&mine.node);
  const model::Address begin = mine.use.region.address, end = model::end_of(mine.use.region);
  for (const Shelves* shelves : {&writers_, &readers_}) {
    if (shelves == &readers_ && !mine.use.may_write()) break;
    for (const auto& [extent, shelf] : *shelves) {
      for (auto next = shelf.lower_bound({begin - std::min(begin, extent), 0});
           next != shelf.end() && next->first.first < end; ++next) {
        const std::size_t other = next->first.second;
        if (other != position && model::conflict(next->second, mine.use) &&
            !topology_.precedes(std::min(other, position), std::max(other, position)))
          report({*topology_.nodes()[other], next->second}, mine);
      }
    }
  }
}

UseIndex::Shelf& UseIndex::shelf_for(const model::Use& use) {
  const std::uint64_t extent = model::end_of(use.region) - use.region.address;
  return (use.may_write() ? writers_ : readers_)[UINT64_MAX >> std::countl_zero(extent | 1U)];
}

void UseIndex::add(NodeUse added) {
  if (counts(added.use))
    shelf_for(added.use).emplace(std::pair(added.use.region.address, positions_.at(&added.node)), added.use);
}

void UseIndex::remove(NodeUse removed) {
  Shelf& shelf = shelf_for(removed.use);
  const auto [first, last] = shelf.equal_range({removed.use.region.address, positions_.at(&removed.node)});
  const auto found = std::find_if(
      first, last, [&removed](const auto& entry) { return entry.second.same_bytes_and_access(removed.use); });
  if (found != last) shelf.erase(found);
}

}  // namespace graphlint::analyzers
