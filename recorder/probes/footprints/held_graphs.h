// A launch's callbacks name its nodes only while the graph that it was instantiated from lives.
#pragma once

#include <cuda.h>

#include <memory>

namespace graphlint::recorder::footprints {

class HeldGraph;

// The last of these to go destroys the graph, if the program has asked for that meanwhile.
std::shared_ptr<HeldGraph> hold(CUgraph graph);

// False if nothing holds it.
bool defer_destruction(CUgraph graph);

}  // namespace graphlint::recorder::footprints
