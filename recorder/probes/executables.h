// Fits the wanted probes to every executable, and again whenever it is updated from a graph.
#pragma once

#include "recorder/driver/handover.h"

namespace graphlint::recorder::probes {

void complete_with_probes(const Handover& handover);
void destroy(CUgraphExec exec, const std::function<bool()>& forward);

}  // namespace graphlint::recorder::probes
