// Programs that grow along one axis each, for the checker's benchmark.
#pragma once

#include <span>
#include <string_view>

#include "tests/support/tensors.h"

namespace graphlint::test {

struct Workload {
  std::string_view name;
  void (*write)(Scenario& scenario, std::size_t size);
  std::size_t size;
  void (*compute)(Tensors& gpu, std::size_t size) = nullptr;  // instead of `write`; checked against its eager run
};

std::span<const Workload> all_workloads();

}  // namespace graphlint::test
