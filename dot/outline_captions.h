// The words for the folded parts of an outline.
#pragma once

#include <string>
#include <vector>

#include "dot/captions.h"
#include "dot/outline.h"

namespace graphlint::dot {

class OutlineCaptions {
 public:
  OutlineCaptions(const model::Graph& graph, const Captions& captions) : graph_(graph), captions_(captions) {}

  // "layers.7", "layers.0-11, 12 times", "aten::mm"; empty for what has no name.
  [[nodiscard]] std::string title(Parts parts) const;

  // `original` names what the parts repeat, if that is drawn elsewhere.
  [[nodiscard]] std::vector<Line> summary(Parts parts, const std::string& original) const;

  [[nodiscard]] std::string range(Parts parts) const;  // "#14 … #52"

 private:
  struct Name {
    std::string text;
    bool is_place = false;
  };

  void add_names(Parts parts, const Place* outer, std::vector<Name>& names) const;
  [[nodiscard]] std::string short_name(const Part& part, const Place* outer) const;
  [[nodiscard]] std::string contents(Parts parts) const;

  const model::Graph& graph_;
  const Captions& captions_;
};

}  // namespace graphlint::dot
