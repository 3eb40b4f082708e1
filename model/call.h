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

struct Framework;

struct Frame : events::FrameDefined {
  enum class Owner : std::uint8_t {
    kLibrary,
    kTooling,  // generated code, or a test runner
    kUserWithoutLine,
    kUser,
  };
  Owner owner = Owner::kLibrary;

  [[nodiscard]] bool is_users() const { return owner >= Owner::kUserWithoutLine; }
};

struct Stack {
  std::vector<const Frame*> frames;  // innermost first; a waiting thread's frames follow the worker's
  std::size_t first_caller = 0;      // the frames before it are the inside of CUDA, or nvcc's launch stubs
  std::size_t borrowed = 0;  // the last so many are from where the thread was started, since it has none of the user's
  std::string api_function;  // the outermost CUDA function, such as cudaFree or cublasSgemm
  const Framework* framework = nullptr;  // the innermost that the call came through
  bool has_python = false;
  bool in_backward_pass = false;
  bool in_optimiser = false;
  bool in_allocator = false;        // a framework's, which hands out pieces of what it takes from the driver
  bool makes_workspace = false;     // that a framework keeps for a library, outside any tensor
  bool in_graph_machinery = false;  // a framework keeps its own state for a graph, such as a random seed
  bool manages_graphs = false;      // a framework that owns the pool, and checks its inputs' addresses at each replay
  bool bypasses_graphs = false;     // such a framework runs the work directly, and not as a warm-up
  bool adapts_to_capture = false;   // a framework's housekeeping, which it leaves out during a capture
  bool in_compiled_code = false;    // that a framework's compiler made
  const Frame* compiled_call = nullptr;  // the user's line that called the outermost compiled function
  const Frame* model_line = nullptr;     // in a library of models, if that is further in than any line of the user's
  bool in_vendor_library = false;        // cuBLAS, cuDNN, NCCL and their kind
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

  // The line that version 1 fingerprints go by, which may lie in tooling or above the line to fix.
  [[nodiscard]] const Frame* fingerprinted_location() const;

  // Of a wait: it returns at once, whether or not the work is done.
  [[nodiscard]] bool only_asks() const {
    return entry_point != nullptr && entry_point->find("Synchronize") == std::string::npos;
  }

  [[nodiscard]] bool has(bool Stack::*property) const { return stack != nullptr && stack->*property; }
};

}  // namespace graphlint::model
