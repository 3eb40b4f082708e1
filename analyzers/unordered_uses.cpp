#include "analyzers/unordered_uses.h"

#include <algorithm>
#include <bit>
#include <span>

namespace graphlint::analyzers {
namespace {

bool counts(const model::Use& use) {
  return use.access != model::Access::kNone && use.certainty != model::Certainty::kPadding;
}

bool roams(const model::Use& use) { return use.allocation && model::can_roam(use, *use.allocation); }

struct PlacedUse {
  std::size_t position;
  const model::Use* use;
};

// In topological order.
struct Accesses {
  std::vector<PlacedUse> writers, readers;
};

// The accesses to one region that no later write to it has been ordered after.
struct Cell : Accesses {
  model::Touch bytes;
  bool is_reach = false;  // the whole allocation, for the uses that can roam through it
  bool is_written = false;
  std::vector<Cell*> neighbours;  // that overlap it

  // A reach can hold any number of bounded cells, so they bring it their accesses instead of being its neighbours.
  std::map<std::uint64_t, Accesses> inside;  // by allocation number
};

class Search {
 public:
  Search(const model::Graph& graph, const ReportUnordered& report) : report_(report), topology_(graph) {}

  bool run() {
    if (topology_.has_cycle() || topology_.is_serial()) return true;
    for_each_access([](PlacedUse access, Cell& cell) { cell.is_written |= access.use->could_write(); });
    const bool has_linked_all = link_neighbours();
    for_each_access([this](PlacedUse access, Cell& cell) { visit(access, cell); });
    return has_linked_all;
  }

 private:
  template <class Visit>
  void for_each_access(Visit visit) {
    for (std::size_t position = 0; position < topology_.nodes().size(); ++position) {
      const model::Node& node = *topology_.nodes()[position];
      model::for_each_use_and_alias(node, [&](const model::Use& use) {
        if (!counts(use)) return;
        visit(PlacedUse{position, &use}, cell_of(use));
        if (roams(use)) visit(PlacedUse{position, &use}, reach_of(*use.allocation));
      });
    }
  }

  // Accesses of one cell give findings of one level, so a later one can stand in for an earlier.
  Cell& cell_of(const model::Use& use) {
    const model::Region& r = use.region;
    const bool is_unsure = use.access == model::Access::kUnknown || use.access == model::Access::kMayWrite;
    const Sort sort{use.extent,          is_unsure ? use.access : model::Access::kWrite,
                    use.is_doubtful(),   use.certainty == model::Certainty::kOperand,
                    bool{use.is_atomic}, bool{use.may_poll}};
    const model::Layout* strides = use.layout != nullptr && !use.layout->pattern().axes.empty() ? use.layout : nullptr;
    const Key key{r.address, r.width, r.height, r.pitch, r.depth, r.slice_pitch, sort, strides};
    return cells_.try_emplace(key, Cell{{}, use}).first->second;
  }

  Cell& reach_of(const model::Allocation& allocation) {
    const Key key{allocation.begin, allocation.size, 0, 0, 0, 0, {}, nullptr};
    return cells_.try_emplace(key, Cell{{}, {{allocation.begin, allocation.size}}, true}).first->second;
  }

  // A use that can roam meets its like in the cell of its reach.
  static bool are_neighbours(const Cell& one, const Cell& other) {
    const bool is_repeated = one.is_reach != other.is_reach && !(one.is_reach ? other : one).bytes.is_bounded();
    return !is_repeated && model::overlap(one.bytes, other.bytes);
  }

  // Even an unsure write then stands in for the other's readers.
  static bool differ_only_in_access(const Cell& one, const Cell& other) {
    return !one.is_reach && !other.is_reach && one.bytes.region.address == other.bytes.region.address &&
           one.bytes.extent == model::Extent::kUnknown && other.bytes.extent == model::Extent::kUnknown &&
           one.bytes.is_doubtful() == other.bytes.is_doubtful();
  }

  // One sweep by address. Cells that are only read need not be compared with each other.
  bool link_neighbours() {
    const std::size_t most_pairs = 2'000'000 + 64 * cells_.size();
    std::size_t pairs = 0;
    std::vector<Cell*> written, read;
    for (auto& [key, cell] : cells_) {
      for (std::vector<Cell*>* open : {&written, &read}) {
        if (open == &read && !cell.is_written) continue;
        std::erase_if(*open, [&cell = cell](const Cell* other) {
          return model::end_of(other->bytes.region) <= cell.bytes.region.address;
        });
        if ((pairs += open->size()) > most_pairs) return false;
        for (Cell* other : *open) {
          if (!are_neighbours(*other, cell)) continue;
          if (!other->is_reach || cell.is_reach) other->neighbours.push_back(&cell);
          if (!cell.is_reach || other->is_reach) cell.neighbours.push_back(other);
        }
      }
      (cell.is_written ? written : read).push_back(&cell);
    }
    return true;
  }

  void visit(PlacedUse access, Cell& cell) {
    const bool writes = access.use->could_write();
    for (Cell* other : cell.neighbours) {
      compare(other->writers, access, cell.is_reach || other->is_reach);
      if (writes) {
        const std::size_t unordered = compare(other->readers, access, cell.is_reach || other->is_reach);
        if (differ_only_in_access(cell, *other)) other->readers.resize(unordered);
      }
      if (other->is_reach && !cell.is_reach)
        add(other->inside[access.use->allocation ? access.use->allocation->number : 0], access);
    }
    for (auto& [allocation, accesses] : cell.inside) meet(accesses, access, true);
    meet(cell, access, cell.is_reach);
    add(cell, access);
  }

  // A write stands in for the accesses that it is ordered after.
  void meet(Accesses& earlier, PlacedUse access, bool by_reach) {
    const std::size_t unordered_writers = compare(earlier.writers, access, by_reach);
    if (!access.use->could_write()) return;
    earlier.readers.resize(compare(earlier.readers, access, by_reach));
    earlier.writers.resize(unordered_writers);
  }

  void add(Accesses& accesses, PlacedUse access) {
    std::vector<PlacedUse>& alike = access.use->could_write() ? accesses.writers : accesses.readers;
    if (!alike.empty() && topology_.precedes(alike.back().position, access.position)) alike.pop_back();
    alike.push_back(access);
  }

  // Reports the earlier accesses that are not ordered before this one, and returns the index of the latest plus one.
  std::size_t compare(const std::vector<PlacedUse>& earlier, PlacedUse access, bool by_reach) {
    for (std::size_t count = earlier.size(); count > 0; --count) {
      const PlacedUse other = earlier[count - 1];
      if (topology_.all_precede(other.position, access.position)) break;
      if (is_ordered(other, access)) continue;
      if (!by_reach || !model::overlap(*other.use, *access.use)) report(other, access);
      // Many kernels in parallel on one array are common, and only a note.
      if (!by_reach && (other.use->is_exact() || access.use->is_exact()))
        report_siblings(std::span(earlier).first(count), access);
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

  using Sort = std::tuple<model::Extent, model::Access, bool, bool, bool, bool>;
  using Key = std::tuple<model::Address, std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t,
                         Sort, const model::Layout*>;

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
  const model::Allocation* buffer =
      mine.use.allocation && !mine.use.allocation->is_arena() ? mine.use.allocation.get() : nullptr;
  const model::Address begin = buffer != nullptr ? buffer->begin : mine.use.region.address;
  const model::Address end = std::max(buffer != nullptr ? buffer->end() : 0, model::end_of(mine.use.region));
  bool has_met_by_reach = false;
  for (const Shelves* shelves : {&writers_, &readers_}) {
    if (shelves == &readers_ && !mine.use.could_write()) break;
    for (const auto& [extent, shelf] : *shelves) {
      for (auto next = shelf.lower_bound({begin - std::min(begin, extent), 0});
           next != shelf.end() && next->first.first < end; ++next) {
        const std::size_t other = next->first.second;
        const model::Use& theirs = next->second;
        const bool meets = model::conflict(theirs, mine.use);
        const bool could_meet = !has_met_by_reach && buffer != nullptr && theirs.allocation.get() == buffer &&
                                model::could_conflict(theirs, mine.use, *buffer);
        if (other == position || !(meets || could_meet) ||
            topology_.precedes(std::min(other, position), std::max(other, position)))
          continue;
        has_met_by_reach |= !meets;
        report({*topology_.nodes()[other], theirs}, mine);
      }
    }
  }
}

UseIndex::Shelf& UseIndex::shelf_for(const model::Use& use) {
  const std::uint64_t extent = model::end_of(use.region) - use.region.address;
  return (use.could_write() ? writers_ : readers_)[UINT64_MAX >> std::countl_zero(extent | 1U)];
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
