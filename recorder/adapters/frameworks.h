// Where the adapters join a running program.
#pragma once

#include "recorder/adapters/python_raise.h"
#include "recorder/adapters/torch.h"

namespace graphlint::recorder {

// Called when CUDA starts and when a stream is made: before any capture, and never under an allocator's lock.
inline void attach_to_frameworks() {
  torch::attach();
  python_raise::attach();
}

}  // namespace graphlint::recorder
