// Where in the user's program each node of a graph belongs: by module, or else by NVTX range, or else by call stack.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/graph.h"

namespace graphlint::dot {

enum class Phase : std::uint8_t { kForward, kBackward, kOptimiser };

struct Place {
  enum class Kind : std::uint8_t { kGraph, kPhase, kNamed, kFunction };
  Kind kind{};
  std::string title{};                  // "layers.7.down"
  std::string name{};                   // "down"
  std::vector<const Place*> lineage{};  // the outermost first, and itself last; empty for the graph

  // Without a number at its end: "layers." for "layers.7".
  [[nodiscard]] std::string_view stem() const;
  [[nodiscard]] bool is_numbered() const { return stem().size() != title.size(); }
};

Phase phase_of(const model::Node& node);

class Places {
 public:
  explicit Places(const model::Graph& graph);
  Places(const Places&) = delete;
  Places& operator=(const Places&) = delete;

  // By its index in the graph.
  [[nodiscard]] const Place& of(std::size_t node) const { return *of_nodes_[node]; }

  // False if all nodes are in one place.
  [[nodiscard]] bool tell_nodes_apart() const;

 private:
  enum class Source : std::uint8_t { kModules, kModelsAndModules, kRanges, kStacks };

  static Source source_for(const model::Graph& graph);
  const Place& place_of(const model::Action& action, const Place& outer, Source source);
  const Place& along(const Place& outer, std::string_view path, char separator);
  const Place& along(const Place& outer, const model::Stack& stack);
  const Place& inside(const Place& outer, std::string key, Place place);
  void adopt_accumulations(const model::Graph& graph);

  Place graph_;
  std::map<std::pair<const Place*, std::string>, Place> places_;
  std::vector<const Place*> of_nodes_;
};

}  // namespace graphlint::dot
