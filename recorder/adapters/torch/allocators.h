// PyTorch and libtorch: device and pinned blocks, their pools, and who waits for the autograd threads.
#pragma once

namespace graphlint::recorder::torch {

// Does its work once, as soon as PyTorch's CUDA libraries are loaded.
void attach();

// Whether Python may be importing PyTorch.
bool is_main_extension(const char* init_function);

}  // namespace graphlint::recorder::torch
