#include "dot/fold_outline.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <queue>
#include <set>

#include "dot/false_order.h"

namespace graphlint::dot {
namespace {

// In lines of text, with the gaps around them.
constexpr std::size_t kFoldLines = 5, kNodeLines = 6, kFrameLines = 3;

// Neighbouring parts that are one box, until they are opened.
struct Item {
  Parts parts;
  std::size_t column = 0;
  std::size_t weight = 0;    // the nodes that it stands for, those of its copies included
  bool is_by_focus = false;  // in the innermost frame around a node in focus
  bool has_false_order = false;
  std::vector<Item*> inside{};  // empty while it is closed

  [[nodiscard]] const Part* only() const { return parts.size() == 1 ? &parts.front() : nullptr; }
  [[nodiscard]] bool has_focus() const { return std::ranges::any_of(parts, &Part::has_focus); }
};

std::size_t lines_of(Parts parts) { return members_of(parts).size() == 1 ? kNodeLines : kFoldLines; }

// That of its round, for a repeat of one part.
std::size_t pattern_of(const Part& part) {
  return part.kind == Part::Kind::kRepeat && part.parts.size() == 2 ? part.parts.front().signature : part.signature;
}

// Adds up the nodes of the repeats of each pattern.
void count_repeats(Parts parts, std::map<std::size_t, std::size_t>& nodes) {
  for (const Part& part : parts) {
    if (part.kind == Part::Kind::kRepeat) nodes[pattern_of(part)] += part.members.size();
    if (part.kind != Part::Kind::kCopies) count_repeats(part.parts, nodes);
  }
}

bool is_plain(const Part& part) {
  return part.place == nullptr && (part.kind <= Part::Kind::kOperator || std::ranges::all_of(part.parts, is_plain));
}

// Whose parts all bear its name, as layers.0 and layers.1 do.
bool is_list(const Part& part) {
  return std::ranges::all_of(part.parts, [](const Part& inner) {
    if (inner.place != nullptr) return inner.place->name.find_first_not_of("0123456789") == std::string::npos;
    return inner.kind >= Part::Kind::kRepeat && is_list(inner);
  });
}

bool is_framed(const Part* part) {
  return part != nullptr && part->place != nullptr && (part->place->kind == Place::Kind::kPhase || !is_list(*part));
}

Parts parts_inside(Parts parts) {
  if (parts.size() == 1) parts = parts.front().parts;
  while (parts.size() == 1 && parts.front().place == nullptr && !parts.front().parts.empty())
    parts = parts.front().parts;
  return parts;
}

// Each part that stands alone, and the stretches between those.
template <class StandsAlone>
std::vector<Parts> cut(Parts parts, StandsAlone stands_alone) {
  std::vector<Parts> slices;
  while (!parts.empty()) {
    const auto length = static_cast<std::size_t>(std::ranges::find_if(parts, stands_alone) - parts.begin());
    parts = parts.subspan(slices.emplace_back(parts.first(std::max<std::size_t>(length, 1))).size());
  }
  return slices;
}

// The largest parts come out first, so that there is room left to open them.
std::vector<Parts> slices_of(Parts parts) {
  constexpr std::size_t kMostSlices = 12, kSections = 6;
  if (std::ranges::any_of(parts, &Part::has_focus)) return cut(parts, &Part::has_focus);
  const std::size_t nodes = members_of(parts).size();
  std::vector<Parts> slices = cut(
      parts, [nodes](const Part& part) { return 2 * part.members.size() > nodes || part.kind == Part::Kind::kCopies; });
  if (slices.size() == 1 || nodes < 4 * parts.size()) slices = cut(parts, std::not_fn(is_plain));
  if (slices.size() == 1) slices = cut(parts, [](const Part& /*part*/) { return true; });
  if (slices.size() <= kMostSlices) return slices;
  slices.clear();
  for (const std::size_t size = (parts.size() + kSections - 1) / kSections; !parts.empty();)
    parts = parts.subspan(slices.emplace_back(parts.first(std::min(size, parts.size()))).size());
  return slices;
}

// Joins the smallest neighbours until the slices are no higher than `lines`. False if too few would be left.
bool shorten(std::vector<Parts>& slices, std::size_t lines) {
  constexpr std::size_t kFewestSlices = 3;
  for (;;) {
    std::size_t height = 0, smallest = 0;
    for (const Parts slice : slices) height += lines_of(slice);
    if (height <= lines) return true;
    if (slices.size() <= kFewestSlices) return false;
    const auto pair_at = [&slices](std::size_t at) {
      return Parts(slices[at].data(), slices[at].size() + slices[at + 1].size());
    };
    for (std::size_t at = 1; at + 1 < slices.size(); ++at) {
      if (members_of(pair_at(at)).size() < members_of(pair_at(smallest)).size()) smallest = at;
    }
    slices[smallest] = pair_at(smallest);
    slices.erase(slices.begin() + static_cast<std::ptrdiff_t>(smallest) + 1);
  }
}

class Opener {
 public:
  Opener(const model::Graph& graph, const Arrangement& arrangement, const OutlineCaptions& captions, std::size_t lines)
      : graph_(graph), arrangement_(arrangement), captions_(captions), most_lines_(lines) {}

  Folded fold(const std::vector<std::vector<Part>>& sides, Columns columns) && {
    std::vector<Item*> roots;
    for (const std::vector<Part>& side : sides) count_repeats(side, repeated_nodes_);
    for (const std::vector<Part>& side : sides) add_roots(side, sides.size() == 1 ? columns : Columns::kOne, roots);
    has_focus_ = std::ranges::any_of(roots, &Item::has_focus);
    for (Item* root : roots) admit(*root);
    while (!closed_.empty()) {
      Item& item = items_[closed_.top().item];
      closed_.pop();
      if (is_worth_opening(item)) open(item);
    }
    for (const Item* root : roots) emit(*root, {}, {});
    return std::move(folded_);
  }

 private:
  struct Candidate {
    std::tuple<bool, bool, std::size_t> urgency;
    const std::size_t* first_member = nullptr;  // of equals, the earliest in the running order goes first
    std::size_t item = 0;
    bool operator<(const Candidate& other) const {
      return std::tie(urgency, other.first_member) < std::tie(other.urgency, first_member);
    }
  };

  Item& add(Item item) {
    item.has_false_order = suggests_false_order(graph_, arrangement_.dependents, members_of(item.parts));
    lines_.at(item.column) += lines_of(item.parts);
    if (!item.has_focus() && members_of(item.parts).size() > 1)
      closed_.push(
          {{item.has_false_order, item.is_by_focus, item.weight}, members_of(item.parts).data(), items_.size()});
    return items_.emplace_back(std::move(item));
  }

  void add_roots(Parts side, Columns columns, std::vector<Item*>& roots) {
    constexpr std::size_t kMostPhases = 6;
    const auto is_phase = [](const Part& part) {
      return part.place != nullptr && part.place->kind == Place::Kind::kPhase;
    };
    if (side.size() > kMostPhases || !std::ranges::all_of(side, is_phase)) {
      roots.push_back(&add({side, 0, members_of(side).size()}));
      return;
    }
    std::size_t column = 0;
    for (const Part& part : side) {
      const auto phase = static_cast<std::size_t>(phase_of(graph_.nodes[part.members.front()]));
      if (columns == Columns::kByPhase && phase == column + 1) column = phase;
      roots.push_back(&add({{&part, 1}, column, part.members.size()}));
    }
  }

  // Layers 0-8 and 10-23 weigh the same, so that the first is the one to open.
  [[nodiscard]] std::size_t weight_of(Parts parts) const {
    std::size_t weight = members_of(parts).size();
    for (const Part& part : parts) {
      if (part.kind == Part::Kind::kRepeat) weight = std::max(weight, repeated_nodes_.at(pattern_of(part)));
    }
    return weight;
  }

  void admit(Item& item) {
    if (item.has_focus() && members_of(item.parts).size() > 1) open(item);
  }

  [[nodiscard]] bool is_worth_opening(const Item& item) const {
    const Part* part = item.only();
    if (item.has_false_order || part == nullptr) return true;
    if (part->kind == Part::Kind::kCopies || part->kind == Part::Kind::kOperator) return false;
    if (part->place != nullptr && part->place->kind == Place::Kind::kPhase) return true;
    if (part->kind == Part::Kind::kRepeat) return !has_focus_ && !opened_.contains(part->parts.front().signature);
    if (part->parts.size() == 1 && part->parts.front().kind == Part::Kind::kOperator) return false;
    return is_list(*part) || (!has_focus_ && !opened_.contains(part->signature));
  }

  void open(Item& item) {
    const Part* part = item.only();
    const Parts parts = parts_inside(item.parts);
    const bool is_repeat = parts.back().kind == Part::Kind::kCopies;
    std::vector<Parts> slices = slices_of(parts);
    std::size_t& lines = lines_.at(item.column);
    const std::size_t others = lines - lines_of(item.parts) + (is_framed(part) ? kFrameLines : 0);
    const std::size_t room = most_lines_ - std::min(others, most_lines_);
    if (!item.has_focus() && !(is_repeat ? has_room_for_a_round(slices, room) : shorten(slices, room))) return;
    lines = others;
    if (is_framed(part)) opened_.try_emplace(part->signature, part);
    const bool is_by_focus = (part == nullptr && item.is_by_focus) || std::ranges::any_of(parts, [](const Part& inner) {
                               return inner.has_focus && (inner.place == nullptr || inner.members.size() == 1);
                             });
    const std::size_t rounds = is_repeat ? item.weight / members_of(parts.first(parts.size() - 1)).size() : 1;
    for (const Parts slice : slices)
      item.inside.push_back(&add({slice, item.column, weight_of(slice) * rounds, is_by_focus}));
    for (Item* inner : item.inside) admit(*inner);
  }

  // A first round that stays closed would say no more than the whole repeat does.
  static bool has_room_for_a_round(const std::vector<Parts>& slices, std::size_t room) {
    return (slices.size() + 2) * kNodeLines + kFrameLines <= room;
  }

  // The opened place whose kernels a closed part has too, if there is one.
  [[nodiscard]] std::string original_of(const Part* part) const {
    if (part == nullptr) return {};
    const auto found = opened_.find(pattern_of(*part));
    return found != opened_.end() ? found->second->place->title : "";
  }

  // `before` is what precedes the item among its neighbours.
  void emit(const Item& item, ClusterIndex frame, Parts before) {
    const Part* part = item.only();
    if (!item.inside.empty()) {
      if (is_framed(part)) {
        folded_.frames.push_back({part->place->title, frame});
        frame = folded_.frames.size() - 1;
      }
      for (const Item* inner : item.inside)
        emit(*inner, frame, Parts(item.inside.front()->parts.data(), inner->parts.data()));
      return;
    }
    std::string original = original_of(part);
    if (part != nullptr && part->kind == Part::Kind::kCopies && !before.empty())
      original =
          before.size() == 1 && before.front().place != nullptr ? captions_.title(before) : captions_.range(before);
    const auto members = members_of(item.parts);
    Piece& piece = folded_.pieces.emplace_back(
        Piece{.members = {members.begin(), members.end()}, .frame = frame, .column = item.column});
    if (members.size() > 1) piece.lines = captions_.summary(item.parts, original);
    if (item.has_false_order) piece.lines.push_back({"has branches: not every arrow in leads to every arrow out"});
  }

  const model::Graph& graph_;
  const Arrangement& arrangement_;
  const OutlineCaptions& captions_;
  std::size_t most_lines_;
  bool has_focus_ = false;
  std::array<std::size_t, 3> lines_{};  // of each column
  std::deque<Item> items_;
  std::priority_queue<Candidate> closed_;
  std::map<std::size_t, const Part*> opened_;          // the framed places, by signature
  std::map<std::size_t, std::size_t> repeated_nodes_;  // by pattern
  Folded folded_;
};

}  // namespace

OutlineFolder::OutlineFolder(const model::Graph& graph, const Places& places, const Captions& captions,
                             const Folding& folding)
    : graph_(graph),
      captions_(graph, captions),
      arrangement_(arrange(graph, folding)),
      sides_(outline_of(graph, places, arrangement_)) {}

Folded OutlineFolder::fold(std::size_t lines, Columns columns) const {
  return Opener(graph_, arrangement_, captions_, lines).fold(sides_, columns);
}

}  // namespace graphlint::dot
