// How large a small diagram will be once it is laid out, judged without Graphviz so that it is cheap and the same
// anywhere.
#pragma once

#include <cstddef>

#include "dot/diagram.h"
#include "dot/label.h"

namespace graphlint::dot {

// Its time grows with the number of rows times that of clusters.
Size estimated_size(const Diagram& diagram);

}  // namespace graphlint::dot
