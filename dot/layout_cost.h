// What laying out a diagram costs Graphviz, judged before it starts, since it cannot be stopped.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "dot/diagram.h"

namespace graphlint::dot {

// The row of each box, from the top. An estimate.
std::vector<std::size_t> rows_in(const Diagram& diagram);

// Graphviz puts boxes in rows, and places a waypoint like a box wherever an edge passes a row. An estimate.
std::size_t waypoints_in(const Diagram& diagram);

// Which limit the diagram is past; empty if it can be laid out.
std::string obstacle_to_layout(const Diagram& diagram);

}  // namespace graphlint::dot
