#include "dot/outline_captions.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "analyzers/describe.h"

namespace graphlint::dot {
namespace {

bool has_rounds(const Part& part) { return part.kind == Part::Kind::kRepeat || part.kind == Part::Kind::kCopies; }

void collect_places(Parts parts, std::vector<const Place*>& places) {
  for (const Part& part : parts) {
    if (part.place != nullptr) places.push_back(part.place);
    if (has_rounds(part)) collect_places(part.parts, places);
  }
}

std::int64_t number_of(const Place& place) {
  std::int32_t number = 0;
  std::from_chars(place.title.data() + place.stem().size(), place.title.data() + place.title.size(), number);
  return number;
}

// "layers.0-11" if the parts' places are that, or the one title that they share. Otherwise empty.
std::string series_of(Parts parts) {
  std::vector<const Place*> places;
  collect_places(parts, places);
  if (places.empty()) return {};
  const Place &first = *places.front(), &last = *places.back();
  if (std::ranges::all_of(places, [&first](const Place* place) { return place->title == first.title; }))
    return first.title;
  const std::int64_t step = number_of(last) > number_of(first) ? 1 : -1;
  const auto breaks_series = [step](const Place* one, const Place* next) {
    return !one->is_numbered() || next->stem() != one->stem() || number_of(*next) != number_of(*one) + step;
  };
  if (std::ranges::adjacent_find(places, breaks_series) != places.end()) return {};
  return fmt::format("{}-{}", first.title, number_of(last));
}

Parts first_round_of(const Part& part) {
  const Parts parts = part.parts;
  return parts.first(part.kind == Part::Kind::kRepeat ? parts.size() - 1 : parts.size() / part.times);
}

}  // namespace

std::string OutlineCaptions::title(Parts parts) const {
  if (parts.size() != 1) {
    const bool are_places = std::ranges::all_of(parts, [](const Part& part) { return !series_of({&part, 1}).empty(); });
    return are_places ? series_of(parts) : "";
  }
  const Part& part = parts.front();
  if (part.place != nullptr) return part.place->title;
  if (!has_rounds(part)) return captions_.name(graph_.nodes[part.members.front()]);
  const Parts round = first_round_of(part);
  std::string series = series_of(parts);
  if (series.empty() && round.size() == 1) series = title(round);
  if (part.times == 1) return series;
  return fmt::format("{}{}{}", series, series.empty() ? "a loop, " : ", ", analyzers::times(part.times));
}

std::string OutlineCaptions::range(Parts parts) const {
  const auto number_at = [this](std::size_t index) { return captions_.numbers().at(graph_.nodes[index].id); };
  const auto [first, last] = std::ranges::minmax(members_of(parts));
  return first == last ? fmt::format("#{}", number_at(first))
                       : fmt::format("#{} … #{}", number_at(first), number_at(last));
}

// Without the path of the module that it is listed in.
std::string OutlineCaptions::short_name(const Part& part, const Place* outer) const {
  const std::string name = has_rounds(part) ? series_of({&part, 1}) : title({&part, 1});
  if (outer == nullptr || !name.starts_with(outer->title + '.')) return name;
  // A bare number would say nothing.
  const std::string rest = name.substr(outer->title.size() + 1);
  return rest.find_first_not_of("0123456789-") == std::string::npos ? outer->name + '.' + rest : rest;
}

// Each once, in running order.
void OutlineCaptions::add_names(Parts parts, const Place* outer, std::vector<Name>& names) const {
  constexpr std::size_t kMostNames = 64;
  for (const Part& part : parts) {
    if (names.size() == kMostNames) return;
    const bool is_place = !series_of({&part, 1}).empty();
    if (has_rounds(part) && !is_place) {
      add_names(first_round_of(part), outer, names);
    } else if (std::string name = short_name(part, outer); std::ranges::count(names, name, &Name::text) == 0) {
      names.push_back({std::move(name), is_place});
    }
  }
}

std::string OutlineCaptions::contents(Parts parts) const {
  constexpr std::size_t kLongest = 84;
  const Place* outer = nullptr;
  while (parts.size() == 1 && !parts.front().parts.empty()) {
    const Part& part = parts.front();
    if (part.kind == Part::Kind::kOperator) return outer != nullptr ? title(parts) : "";
    if (part.place != nullptr) outer = part.place;
    parts = has_rounds(part) ? first_round_of(part) : Parts(part.parts);
  }
  if (outer == nullptr) {
    const auto named = std::ranges::find_if(parts, [](const Part& part) { return part.place != nullptr; });
    if (named != parts.end() && named->place->lineage.size() > 1) outer = named->place->lineage.rbegin()[1];
  }
  std::vector<Name> names;
  add_names(parts, outer, names);
  std::size_t length = 0;
  for (const Name& name : names) length += name.text.size() + 2;
  // If some have to go, modules say more than the operators between them.
  if (length > kLongest + 2) std::ranges::stable_sort(names, std::greater(), &Name::is_place);
  std::string text;
  for (const Name& name : names) {
    if (!text.empty() && text.size() + 2 + name.text.size() > kLongest) return text + ", …";
    text += (text.empty() ? "" : ", ") + name.text;
  }
  return text;
}

std::vector<Line> OutlineCaptions::summary(Parts parts, const std::string& original) const {
  const std::string name = title(parts), nodes = analyzers::count_of(members_of(parts).size(), "node");
  std::vector<Line> lines{{fmt::format("{}: {}", name.empty() ? range(parts) : name, nodes), Line::Tone::kTitle}};
  std::string text = original.empty() ? contents(parts) : "the same kernels as " + original;
  if (!text.empty() && text != name && !name.starts_with(text + ", ")) lines.push_back({std::move(text)});
  return lines;
}

}  // namespace graphlint::dot
