#include "dot/layout_cost.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

namespace graphlint::dot {
namespace {

// The layout recurses once for each box of a chain, and its time grows faster than any of these.
constexpr std::size_t kMostBoxes = 6000, kMostLinks = 12'000, kMostWaypoints = 20'000, kMostAbreast = 2000;

using Indices = std::vector<std::size_t>;

// Each box's place in a depth-first order, which only the links that close a cycle go against.
Indices places_of(const Diagram& diagram) {
  std::vector<Indices> unvisited(diagram.boxes.size());
  for (const Link& link : diagram.links) unvisited[link.upper()].push_back(link.lower());
  Indices places(unvisited.size()), path;
  std::vector<bool> is_seen(places.size());
  const auto enter = [&](std::size_t box) {
    if (!is_seen[box]) path.push_back(box);
    is_seen[box] = true;
  };
  for (std::size_t root = 0, free_places = places.size(); root < places.size(); ++root) {
    for (enter(root); !path.empty();) {
      if (Indices& next = unvisited[path.back()]; !next.empty()) {
        enter(next.back());
        next.pop_back();
      } else {
        places[path.back()] = --free_places;
        path.pop_back();
      }
    }
  }
  return places;
}

// Puts each box as high as it can go, and then lowers those for which that makes no more edge than it saves.
Indices rows_of(const std::vector<Indices>& below) {
  Indices rows(below.size()), links_in(below.size());
  for (std::size_t box = 0; box < below.size(); ++box) {
    for (const std::size_t next : below[box]) {
      rows[next] = std::max(rows[next], rows[box] + 1);
      ++links_in[next];
    }
  }
  for (std::size_t box = below.size(); box-- > 0;) {
    if (below[box].empty() || below[box].size() < links_in[box]) continue;
    rows[box] = rows[std::ranges::min(below[box], {}, [&rows](std::size_t next) { return rows[next]; })] - 1;
  }
  return rows;
}

std::size_t widest_row_in(const Diagram& diagram) {
  Indices widths(diagram.boxes.size() + 1);
  for (const std::size_t row : rows_in(diagram)) ++widths[row];
  return std::ranges::max(widths);
}

}  // namespace

std::vector<std::size_t> rows_in(const Diagram& diagram) {
  const Indices places = places_of(diagram);
  std::vector<Indices> below(places.size());
  for (const Link& link : diagram.links) {
    const auto [upper, lower] = std::minmax(places[link.from], places[link.to]);
    if (upper != lower) below[upper].push_back(lower);
  }
  const Indices by_place = rows_of(below);
  Indices rows;
  for (const std::size_t place : places) rows.push_back(by_place[place]);
  return rows;
}

std::size_t waypoints_in(const Diagram& diagram) {
  const Indices rows = rows_in(diagram);
  // One label on an edge adds a row between every two.
  const bool has_label = std::ranges::any_of(diagram.links, [](const Link& link) { return !link.label.empty(); });
  std::size_t waypoints = 0;
  for (const Link& link : diagram.links) {
    const auto [upper, lower] = std::minmax(rows[link.from], rows[link.to]);
    if (upper != lower) waypoints += (lower - upper) * (has_label ? 2 : 1) - 1;
  }
  return waypoints;
}

std::string obstacle_to_layout(const Diagram& diagram) {
  if (diagram.boxes.size() > kMostBoxes || diagram.links.size() > kMostLinks) {
    return fmt::format("{} boxes and {} edges are past the limit of {} and {} for a layout", diagram.boxes.size(),
                       diagram.links.size(), kMostBoxes, kMostLinks);
  }
  if (widest_row_in(diagram) > kMostAbreast)
    return fmt::format("more boxes stand side by side than the limit of {} for a layout", kMostAbreast);
  const std::size_t waypoints = waypoints_in(diagram);
  if (waypoints <= kMostWaypoints) return {};
  return fmt::format("the edges pass {} rows in all, which is past the limit of {} for a layout", waypoints,
                     kMostWaypoints);
}

}  // namespace graphlint::dot
