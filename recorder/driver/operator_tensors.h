// The tensors of a framework's operator that has done its work.
#pragma once

#include <cstdint>
#include <vector>

#include "trace/events/types.h"

namespace graphlint::recorder {

struct OperatorTensors {
  std::uint64_t call = 0;
  std::vector<events::Tensor> read{}, written{}, results{};
};

}  // namespace graphlint::recorder
