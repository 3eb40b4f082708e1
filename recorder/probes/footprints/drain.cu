// The kernel that follows measured work. scripts/make-ptx turns it into drain_ptx.inc.
#include "recorder/probes/footprints/table.h"

namespace graphlint::recorder::footprints {

extern "C" __global__ void graphlint_drain(const Table* table, Slot* drained) {
  drain(*table, drained, blockIdx.x * blockDim.x + threadIdx.x, gridDim.x * blockDim.x);
}

}  // namespace graphlint::recorder::footprints
