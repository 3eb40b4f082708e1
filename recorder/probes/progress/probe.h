// `--probe progress`: every executable gets markers that say which of its nodes is running.
#pragma once

#include "recorder/driver/handover.h"

namespace graphlint::recorder::progress {

void complete_with_markers(const Handover& handover);
void destroy(CUgraphExec exec, const std::function<bool()>& forward);

}  // namespace graphlint::recorder::progress
