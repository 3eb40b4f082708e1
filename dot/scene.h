// One graph and what to point out in it, and how scenes become a diagram.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "dot/captions.h"
#include "dot/fold.h"

namespace graphlint::dot {

struct Scene {
  struct Mark {
    Look look{};
    std::vector<Line> lines{};
  };

  // Something beside the graph: a stale buffer, outside work, or the call that broke a capture.
  struct Aside {
    Box box;
    std::vector<std::pair<model::NodeId, std::string>> arrows{};  // to a node, with a label
  };

  std::shared_ptr<const model::Graph> graph;
  Captions captions;
  std::string label{};
  std::vector<Line> heading{};
  std::vector<model::NodeId> focus{};  // the most important first
  std::unordered_map<model::NodeId, Mark> marks{};
  std::unordered_map<model::NodeId, float> errors{};  // against a reference
  std::vector<NodePair> missing_edges{};
  std::map<NodePair, LinkLook> edge_looks{};
  std::vector<Aside> asides{};
};

struct View {
  bool full = false;
  std::string around;  // see around.h; empty for the scene's own focus
  std::size_t radius = 3;
};

// Stacks the scenes from top to bottom, over a legend of the looks that they use. Throws if `around` matches nothing.
Diagram compose(std::span<const Scene> scenes, const View& view, const std::string& footnote = {});

}  // namespace graphlint::dot
