// The user's names for work and for buffers, as every JSON output gives them. What is not known is null.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "analyzers/finding.h"
#include "analyzers/node_order.h"
#include "report/json_parts.h"

namespace graphlint::report {

Json names_of(const model::Scope* scope);           // operator, model, module and range
Json shape_of(const model::Layout* layout);         // type and shape
Json buffer_of(const analyzers::Finding& finding);  // its name, type, shape and bytes; null if it is about none

// The arguments through which a node uses the chosen buffers, each with its direction, tensor, type and shape.
Json operands_of(const model::Node& node, const std::function<bool(const model::Allocation&)>& is_chosen);

// Indexes each graph once, since a large one can have thousands of findings.
class WorkLister {
 public:
  using Locate = std::function<Json(const model::Call&)>;
  explicit WorkLister(Locate location_of) : location_of_(std::move(location_of)) {}

  // The first few nodes that the finding marks, and then the work outside the graph.
  Json work_of(const analyzers::Finding& finding);

 private:
  struct Index {
    analyzers::NodeNumbers numbers;
    std::vector<const model::Node*> nodes;  // by number
  };

  const Index& index_of(const model::Graph& graph);

  Locate location_of_;
  std::unordered_map<const model::Graph*, Index> indices_;
};

}  // namespace graphlint::report
