// The fake driver's graphs.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "tests/recorder/fake_driver.h"

struct CUgraphNode_st {
  CUgraphNodeType type;
  std::vector<CUgraphNode> dependencies;
  CUgraph owner = nullptr;
  const FakeKernel* kernel = nullptr;
  std::vector<std::uint64_t> arguments{};
  std::shared_ptr<CUgraph_st> child{};
  bool is_enabled = true;
  std::vector<void*> parameters{};  // that were last read back
  std::optional<void*> patch_data{};
  std::uint64_t grid = 0;
};
struct CUgraph_st {
  std::list<CUgraphNode_st> nodes;
  std::shared_ptr<bool> life = std::make_shared<bool>();
};

// Null if the kernel does nothing.
FakeBody fake_body_of(const FakeKernel* kernel);
const FakeKernel* fake_probe_kernel(std::string_view name);
std::vector<std::uint64_t> fake_words_of(const FakeKernel& kernel, void** arguments);

// Runs it now, unless work lags.
void fake_submit(std::function<void()> work);
void fake_catch_up();
void fake_run(const CUgraphNode_st& node);

bool fake_is_capturing();

// What every call returns once a kernel has faulted.
CUresult fake_sticky_error();
void fake_fault(CUresult error);

// The Sanitizer API's part. A patched kernel with a mangled name writes 16 bytes at its first argument.
bool fake_is_patched();
void fake_load_module();
void fake_announce(CUgraphNode_st& work, std::optional<CUgraphNode> name, std::uint64_t grid);
void fake_run_patches(const CUgraphNode_st& work);

// True once, after fake_refuse_next().
bool fake_is_refused();
