// PyTorch and libtorch: device and pinned blocks, their pools, and who waits for the autograd threads.
#pragma once

namespace graphlint::recorder::torch {

// Does its work once, as soon as PyTorch's CUDA libraries are loaded.
void attach();

}  // namespace graphlint::recorder::torch
