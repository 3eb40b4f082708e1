// The probes' own memory. It is never returned to the driver, whose frees wait for the device, but it is used again.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <memory>

namespace graphlint::recorder::probes {

struct Words {
  std::uint64_t* host = nullptr;
  CUdeviceptr device = 0;
  std::size_t count = 0;

  [[nodiscard]] CUdeviceptr device_address(std::size_t index) const { return device + index * sizeof(std::uint64_t); }
  [[nodiscard]] std::uint64_t read(std::size_t index) const { return __atomic_load_n(&host[index], __ATOMIC_ACQUIRE); }
};

// Null if there were none to be had. Keep it for as long as a kernel can touch them.
using WordsRef = std::shared_ptr<const Words>;

// Zeroed host memory that the current context can write. It is the recorder's own mapping, so it outlives a fault.
WordsRef take_shared_words(std::size_t count);

WordsRef take_device_words(std::size_t count);

}  // namespace graphlint::recorder::probes
