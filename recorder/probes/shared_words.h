// Host memory that kernels can write. It is the recorder's own mapping, so it outlives a fault and its context.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <span>

#include "trace/events/types.h"

namespace graphlint::recorder::probes {

struct SharedWords {
  std::span<std::uint64_t> host;  // empty if there were none to be had
  CUdeviceptr device = 0;
  events::ContextId context{};

  [[nodiscard]] CUdeviceptr device_address(std::size_t index) const { return device + index * sizeof(std::uint64_t); }
  [[nodiscard]] std::uint64_t read(std::size_t index) const { return __atomic_load_n(&host[index], __ATOMIC_RELAXED); }
};

// Zeroed, and for the current context.
SharedWords take_shared_words(std::size_t count);

namespace locked {
void give_back(const SharedWords& words);
}

}  // namespace graphlint::recorder::probes
