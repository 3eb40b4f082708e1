// The limits that cuda.h states for cuGraphExecUpdate, as far as a trace or a dump shows them.
#pragma once

#include <string>
#include <vector>

#include "analyzers/node_order.h"

namespace graphlint::analyzers {

// Each names its node by `numbers`, which are those of `after`.
std::vector<std::string> obstacles_to_update(const model::Graph& before, const model::Graph& after,
                                             const NodeNumbers& numbers);

}  // namespace graphlint::analyzers
