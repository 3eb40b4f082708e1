// The fake driver's graphs.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <list>
#include <memory>
#include <vector>

#include "tests/recorder/fake_driver.h"

struct CUgraphNode_st {
  CUgraphNodeType type;
  std::vector<CUgraphNode> dependencies;
  CUgraph owner = nullptr;
  const FakeKernel* kernel = nullptr;
  std::vector<std::uint64_t> arguments{};
  std::shared_ptr<CUgraph_st> child{};
};
struct CUgraph_st {
  std::list<CUgraphNode_st> nodes;
};

// What every call returns once a kernel has faulted.
CUresult fake_sticky_error();

// True once, after fake_refuse_next().
bool fake_is_refused();
