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
  std::string name = title({&part, 1});
  if (const std::size_t comma = name.rfind(", "); has_rounds(part) && part.times > 1)
    name = series_of({&part, 1}).find('-') != std::string::npos
               ? name.substr(0, comma)
               : fmt::format("{} × {}", part.times, name.substr(0, comma));
  if (outer == nullptr || !name.starts_with(outer->title + '.')) return name;
  // A bare number would say nothing.
  const std::string rest = name.substr(outer->title.size() + 1);
  return rest.find_first_not_of("0123456789-") == std::string::npos ? outer->name + '.' + rest : rest;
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
  // Modules say more than the operators between them, so those come last. Each name is given once.
  std::vector<std::string> names;
  for (const bool has_place : {true, false}) {
    for (const Part& part : parts) {
      if (names.size() > kLongest || series_of({&part, 1}).empty() == has_place) continue;
      if (std::string name = short_name(part, outer); std::ranges::count(names, name) == 0)
        names.push_back(std::move(name));
    }
  }
  std::string text;
  for (const std::string& name : names) {
    if (!text.empty() && text.size() + name.size() > kLongest) return text + ", …";
    text += (text.empty() ? "" : ", ") + name;
  }
  return text;
}

std::vector<Line> OutlineCaptions::summary(Parts parts, const std::string& original) const {
  const std::string name = title(parts), nodes = analyzers::count_of(members_of(parts).size(), "node");
  std::vector<Line> lines{{fmt::format("{}: {}", name.empty() ? range(parts) : name, nodes), Line::Tone::kTitle}};
  std::string text = original.empty() ? contents(parts) : "the same kernels as " + original;
  if (!text.empty() && text != name) lines.push_back({std::move(text)});
  return lines;
}

}  // namespace graphlint::dot
