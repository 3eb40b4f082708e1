// The buffers that graphs use, which decide whether an eager kernel is worth measuring.
#pragma once

#include "recorder/driver/kernels.h"

namespace graphlint::recorder::footprints {

void note_graph_buffers(const events::Operation& node);
void note_graph_buffers(const events::FootprintsSeen& launch);
void forget_graph_buffer(events::Address begin);

// Only for a kernel that the driver knows.
bool points_at_graph_buffer(const KernelLaunch& launch);

}  // namespace graphlint::recorder::footprints
