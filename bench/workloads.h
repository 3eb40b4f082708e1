// Programs that grow along one axis each, for the checker's benchmark.
#pragma once

#include <span>
#include <string_view>

#include "tests/support/scenario.h"

namespace graphlint::test {

struct Workload {
  std::string_view name;
  void (*write)(Scenario& scenario, std::size_t size);
  std::size_t size;
};

std::span<const Workload> all_workloads();

}  // namespace graphlint::test
