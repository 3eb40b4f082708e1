// A call that the program made, and the line of the user's that it came from.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/events/events.h"

namespace graphlint::model {

using events::Address;
using events::MemoryKind;
using events::NodeKind;
using events::Region;

struct Frame : events::FrameDefined {
  enum class Owner : std::uint8_t { kLibrary, kUserWithoutLine, kUser };
  Owner owner = Owner::kLibrary;
};

struct Stack {
  std::vector<const Frame*> frames;  // innermost first; a waiting thread's frames follow the worker's
  std::size_t first_caller = 0;      // the frames before it are the inside of CUDA, or nvcc's launch stubs
  std::string api_function;          // the outermost CUDA function, such as cudaFree or cublasSgemm
  bool has_python = false;
  bool in_pytorch = false, in_cupy = false;
  bool in_backward_pass = false;
  bool in_graph_machinery = false;  // PyTorch keeps its random generators' state for a graph
  bool in_vendor_library = false;   // cuBLAS, cuDNN, NCCL and their kind
};

// Points into the Symbols that made it.
struct Call {
  const std::string* entry_point = nullptr;
  const Stack* stack = nullptr;
  std::uint64_t serial = 0;  // orders the calls of one process

  // As the user wrote it: cudaFree, not cuMemFree_v2.
  [[nodiscard]] std::string name() const;

  // The line to fix. Null if no stack was taken.
  [[nodiscard]] const Frame* location() const;

  [[nodiscard]] bool has(bool Stack::*property) const { return stack != nullptr && stack->*property; }
};

}  // namespace graphlint::model
