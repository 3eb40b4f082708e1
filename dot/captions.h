// The words for the nodes and buffers of one graph.
#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "analyzers/node_order.h"
#include "dot/diagram.h"

namespace graphlint::dot {

class Captions {
 public:
  Captions(const model::Graph& graph, analyzers::NodeNumbers numbers);

  [[nodiscard]] const analyzers::NodeNumbers& numbers() const { return numbers_; }

  // Short, and different for each of the graph's kernels.
  [[nodiscard]] std::string kernel_name(const model::Node& node) const;
  [[nodiscard]] std::string name(const model::Node& node) const;   // its operator's, or else its kernel's
  [[nodiscard]] std::string title(const model::Node& node) const;  // "#3 lookup"

  // "B2": buffers are numbered in order of first use, so that one can be followed from node to node.
  [[nodiscard]] std::string name(const model::Allocation& buffer) const;

  [[nodiscard]] std::vector<Line> summary(const model::Node& node) const;
  [[nodiscard]] std::vector<std::string> details(const model::Node& node) const;

  // For a fold. `pattern` is what its nodes repeat, if they do.
  [[nodiscard]] std::vector<Line> summary(std::span<const model::Node* const> nodes,
                                          std::span<const model::Node* const> pattern) const;

 private:
  [[nodiscard]] std::string range(std::span<const model::Node* const> nodes) const;
  [[nodiscard]] std::string brief(const model::Use& use, const model::Action& action) const;

  analyzers::NodeNumbers numbers_;
  std::unordered_map<const model::Kernel*, std::string> kernel_names_;
  std::unordered_map<const model::Allocation*, std::size_t> buffer_numbers_;
};

}  // namespace graphlint::dot
