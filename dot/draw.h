// Pictures of an analysis: which graphs to draw, and how findings show in them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/analysis.h"
#include "dot/scene.h"

namespace graphlint::dot {

// A snapshot and the findings that show in it. A graph that was updated between two findings gives two subjects.
struct Subject {
  std::shared_ptr<const model::Graph> graph;
  const analyzers::GraphRecord* record = nullptr;  // null if graphs were not kept
  std::vector<const analyzers::Finding*> findings{};
};

// Those with findings come first, the gravest at the front. They point into the analysis.
std::vector<Subject> subjects_of(const analyzers::Analysis& analysis);

Scene scene_of(const Subject& subject);

// The command that draws one of the graphs. In several inputs, a number alone may not say which.
std::string_view command_to_draw_one(const analyzers::Analysis& analysis);

struct Drawing {
  Diagram diagram;
  std::string left_out;  // says which graphs were not drawn and how to pick them; empty if all were
};

// Each input's graph of this number, if one is given. Otherwise those with findings, or with none, the largest.
Drawing draw(const analyzers::Analysis& analysis, std::optional<std::uint32_t> graph = {}, const View& view = {});

}  // namespace graphlint::dot
