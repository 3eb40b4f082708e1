#include "dot/outline.h"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>

#include "dot/repeats.h"

namespace graphlint::dot {
namespace {

using Members = std::span<const std::size_t>;

// Takes the longest beginning whose nodes have the same key.
template <class Key>
Members take_run(Members& rest, Key key_of) {
  const auto key = key_of(rest.front());
  const auto end = std::ranges::find_if(rest, [&](std::size_t index) { return key_of(index) != key; });
  const Members run(rest.begin(), end);
  rest = rest.subspan(run.size());
  return run;
}

class Outliner {
 public:
  Outliner(const model::Graph& graph, const Places& places, const Arrangement& arrangement)
      : graph_(graph), places_(places), kept_(arrangement.kept) {}

  std::vector<Part> parts_in(Members rest, std::size_t depth) {
    std::vector<Part> parts;
    while (!rest.empty()) {
      Members run = take_run(rest, [&](std::size_t index) { return place_at(index, depth); });
      if (const Place* place = place_at(run.front(), depth)) {
        parts.push_back(part_for(*place, run));
        continue;
      }
      while (!run.empty()) parts.push_back(take_operator(run));
    }
    return with_repeats(std::move(parts));
  }

 private:
  [[nodiscard]] const Place* place_at(std::size_t index, std::size_t depth) const {
    const auto& lineage = places_.of(index).lineage;
    return depth < lineage.size() ? lineage[depth] : nullptr;
  }

  std::size_t signature_of(std::string_view name, std::vector<std::size_t> contents) {
    return signatures_.try_emplace({std::string(name), std::move(contents)}, signatures_.size()).first->second;
  }

  Part join(Part::Kind kind, std::vector<Part> parts, std::string_view name = {}) {
    std::vector<std::size_t> contents{static_cast<std::size_t>(kind)};
    for (const Part& part : parts) contents.push_back(part.signature);
    const Members members = members_of(parts);
    const bool has_focus = std::ranges::any_of(parts, &Part::has_focus);
    return {kind, members, std::move(parts), nullptr, 1, signature_of(name, std::move(contents)), has_focus};
  }

  Part part_for(const Place& place, Members members) {
    const std::size_t digits = std::min(place.title.size() - place.stem().size(), place.name.size());
    Part part = join(Part::Kind::kPlace, parts_in(members, place.lineage.size()),
                     std::string_view(place.name).substr(0, place.name.size() - digits));
    part.place = &place;
    // A wrapper says less than what it wraps.
    if (part.parts.size() == 1 && part.parts.front().kind == Part::Kind::kPlace) {
      Part inner = std::move(part.parts.front());
      part.parts = std::move(inner.parts);
      if (place.kind != Place::Kind::kPhase && !place.is_numbered()) part.place = inner.place;
    }
    return part;
  }

  Part part_for_node(Members member) {
    const std::size_t index = member.front();
    const model::Action& action = *graph_.nodes[index].action;
    const model::Operator* op = operator_in(action.scope);
    const std::size_t kernel = kernels_.try_emplace(action.kernel, kernels_.size()).first->second;
    // A node in focus is like no other, so it is never part of a repeat.
    const std::size_t signature =
        signature_of(op != nullptr ? std::string_view(op->name) : "",
                     {static_cast<std::size_t>(Part::Kind::kNode), static_cast<std::size_t>(action.kind), kernel,
                      kept_[index] ? index + 1 : 0});
    return {.kind = Part::Kind::kNode, .members = member, .signature = signature, .has_focus = kept_[index]};
  }

  Part take_operator(Members& rest) {
    const Members run = take_run(rest, [this](std::size_t index) -> const void* {
      const model::Node& node = graph_.nodes[index];
      return node.action->operator_call ? static_cast<const void*>(node.action->operator_call.get()) : &node;
    });
    if (run.size() == 1) return part_for_node(run);
    std::vector<Part> nodes;
    for (std::size_t at = 0; at < run.size(); ++at) nodes.push_back(part_for_node(run.subspan(at, 1)));
    return join(Part::Kind::kOperator, std::move(nodes));
  }

  std::vector<Part> with_repeats(std::vector<Part> parts) {
    constexpr std::size_t kFewestCopiedNodes = 3;
    std::vector<std::size_t> signatures;
    signatures.reserve(parts.size());
    for (const Part& part : parts) signatures.push_back(part.signature);
    const Repeats repeats(std::move(signatures));
    std::size_t at = 0;
    const auto take = [&](std::size_t count) {
      const auto taken = std::span(parts).subspan(std::exchange(at, at + count), count);
      return std::vector(std::make_move_iterator(taken.begin()), std::make_move_iterator(taken.end()));
    };
    std::vector<Part> folded;
    while (at < parts.size()) {
      const Repeat repeat = repeats.longest_at(at);
      if (members_of(Parts(parts).subspan(at + repeat.period, repeat.length())).size() < kFewestCopiedNodes) {
        folded.push_back(std::move(parts[at++]));
        continue;
      }
      std::vector<Part> round = with_repeats(take(repeat.period));
      round.emplace_back(join(Part::Kind::kCopies, take(repeat.length()))).times = repeat.copies;
      folded.emplace_back(join(Part::Kind::kRepeat, std::move(round))).times = repeat.copies + 1;
    }
    return folded;
  }

  const model::Graph& graph_;
  const Places& places_;
  const std::vector<bool>& kept_;
  std::map<const model::Kernel*, std::size_t> kernels_;
  std::map<std::pair<std::string, std::vector<std::size_t>>, std::size_t> signatures_;
};

}  // namespace

std::span<const std::size_t> members_of(Parts parts) {
  if (parts.empty()) return {};
  return {parts.front().members.data(), std::to_address(parts.back().members.end())};
}

std::vector<std::vector<Part>> outline_of(const model::Graph& graph, const Places& places,
                                          const Arrangement& arrangement) {
  Outliner outliner(graph, places, arrangement);
  std::vector<std::vector<Part>> sides;
  for (Members rest = arrangement.order; !rest.empty();)
    sides.push_back(outliner.parts_in(take_run(rest, [&](std::size_t index) { return arrangement.sides[index]; }), 0));
  return sides;
}

}  // namespace graphlint::dot
