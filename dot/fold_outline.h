// Folds a graph along its outline: decides which modules are frames around their contents, and which are one box.
#pragma once

#include <cstddef>
#include <vector>

#include "dot/outline_captions.h"

namespace graphlint::dot {

// Forward, backward and optimiser can stand side by side.
enum class Columns : bool { kOne, kByPhase };

class OutlineFolder {
 public:
  OutlineFolder(const model::Graph& graph, const Places& places, const Captions& captions, const Folding& folding);
  OutlineFolder(const OutlineFolder&) = delete;
  OutlineFolder& operator=(const OutlineFolder&) = delete;

  // Opens what holds the focus, and then more until a column is about this many lines of text high.
  [[nodiscard]] Folded fold(std::size_t lines, Columns columns) const;

 private:
  const model::Graph& graph_;
  OutlineCaptions captions_;
  Arrangement arrangement_;
  std::vector<std::vector<Part>> sides_;
};

}  // namespace graphlint::dot
