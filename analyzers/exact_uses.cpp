#include "analyzers/exact_uses.h"

#include <algorithm>
#include <array>

namespace graphlint::analyzers {

ExactUses::ExactUses(const model::Node& node, const model::Allocation* allocation) {
  add(node, allocation);
  sort();
}

ExactUses::ExactUses(const model::Graph& graph) {
  model::for_each_node(graph, [this](const model::Node& node) { add(node, nullptr); });
  sort();
}

void ExactUses::add(const model::Node& node, const model::Allocation* allocation) {
  model::for_each_use_and_alias(node, [&](const model::Use& use) {
    if (use.is_exact() && (allocation == nullptr || use.allocation.get() == allocation))
      entries_.push_back({&node, &use});
  });
}

void ExactUses::sort() {
  std::ranges::stable_sort(entries_, {}, [](const Entry& entry) { return entry.use->region.address; });
}

void for_each_overlap(const ExactUses& ones, const ExactUses& others, const ReportUnordered& report) {
  using Entry = ExactUses::Entry;
  struct Side {
    std::span<const Entry> rest;
    std::vector<Entry> readers{}, writers{};  // that have begun
  };
  std::array<Side, 2> sides{{{ones.entries_}, {others.entries_}}};
  while (!sides[0].rest.empty() || !sides[1].rest.empty()) {
    const bool is_first = sides[1].rest.empty() || (!sides[0].rest.empty() && sides[0].rest[0].use->region.address <=
                                                                                  sides[1].rest[0].use->region.address);
    Side &own = sides[is_first ? 0 : 1], &opposite = sides[is_first ? 1 : 0];
    const Entry next = own.rest.front();
    own.rest = own.rest.subspan(1);
    for (std::vector<Entry>* begun : {&opposite.writers, &opposite.readers}) {
      if (begun == &opposite.readers && !next.use->may_write()) break;
      std::erase_if(*begun,
                    [&next](const Entry& old) { return model::end_of(old.use->region) <= next.use->region.address; });
      for (const Entry& old : *begun) {
        const NodeUse mine{*next.node, *next.use}, theirs{*old.node, *old.use};
        if (model::conflict(*old.use, *next.use)) is_first ? report(mine, theirs) : report(theirs, mine);
      }
    }
    (next.use->may_write() ? own.writers : own.readers).push_back(next);
  }
}

}  // namespace graphlint::analyzers
