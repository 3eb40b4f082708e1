// Which frame of a stack is the line to fix, and what a kernel's name declares.
#include <doctest/doctest.h>

#include <ostream>

#include "model/symbols.h"

namespace graphlint::model {
namespace {

using events::FrameDefined;

FrameDefined native(const char* function, const char* file = "", std::uint32_t line = 0, std::uint32_t from = 0,
                    const char* module = "app") {
  return {events::Language::kNative, function, file, line, from, module};
}

FrameDefined python(const char* file) { return {events::Language::kPython, "step", file, 7, 1}; }

std::string place_of(const char* entry_point, const std::vector<FrameDefined>& frames, const UserCode& user_code = {}) {
  Symbols symbols;
  events::StackDefined stack;
  for (const FrameDefined& frame : frames) {
    symbols.define(frame, user_code);
    stack.frames.push_back(static_cast<events::FrameId>(stack.frames.size() + 1));
  }
  symbols.define(stack);
  const std::string name = entry_point;
  const Call call{&name, symbols.find(events::StackId{1})};
  return call.name() + " " +
         (call.location()->language == events::Language::kPython ? call.location()->file : call.location()->function);
}

}  // namespace

TEST_CASE("a launch is placed above nvcc's stub and the host function named like the kernel") {
  CHECK(place_of("cuLaunchKernel",
                 {native("libcudart_static_4d8b"), native("cudaLaunchKernel_ptsz"),
                  native("__device_stub__Z5scalePf", "/tmp/tmpxft_1.stub.c", 3), native("scale", "a.cu", 5, 5),
                  native("step", "a.cu", 9, 9), native("main", "a.cu", 20, 12)}) == "cudaLaunchKernel step");
}

TEST_CASE("a thin wrapper is skipped only while a user frame remains above it") {
  const FrameDefined wrapper = native("Buffer::~Buffer", "buffer.h", 12, 11);
  CHECK(place_of("cuMemFree", {native("cudaFree"), wrapper, native("main", "a.cu", 20, 12)}) == "cudaFree main");
  CHECK(place_of("cuMemFree", {native("cudaFree"), wrapper}) == "cudaFree Buffer::~Buffer");
  CHECK(place_of("cuMemFree", {native("grow", "a.cu", 4, 3), native("main", "a.cu", 20, 12)}) == "cuMemFree grow");
}

TEST_CASE("a short function that says what it frees is no wrapper") {
  const auto place_under = [](const char* function) {
    return place_of("cuMemFree", {native(function, "a.cu", 4, 3), native("main", "a.cu", 20, 12)});
  };
  for (const char* wrapper :
       {"release", "ggml_cuda_free", "freeDeviceBuffers", "Deleter::operator()", "deallocate_async"})
    CHECK(place_under(wrapper) == "cuMemFree main");
  for (const std::string own : {"release_outgrown", "freeOldTables"})
    CHECK(place_under(own.c_str()) == "cuMemFree " + own);
}

TEST_CASE("frameworks are skipped, but an installed server is the user's code") {
  FrameDefined cython = native("__pyx_malloc", "/build/cupy/memory.cpp", 900, 890, "memory.so");
  cython.package = "cupy";
  const std::vector frames{cython, python("/env/lib/python3.12/site-packages/torch/cuda/graphs.py"),
                           python("/env/lib/python3.12/site-packages/server/runner.py"), python("serve.py")};
  CHECK(place_of("cuGraphLaunch", frames) == "cuGraphLaunch /env/lib/python3.12/site-packages/server/runner.py");
  CHECK(place_of("cuGraphLaunch", frames, {.exclude = {"*/server/*"}}) == "cuGraphLaunch serve.py");
}

TEST_CASE("without debug information the place is the first function outside the libraries") {
  CHECK(place_of("cuMemFree", {native(""), native("cudaFree"), native("std::vector::clear"), native("grow"),
                               native("main")}) == "cudaFree grow");
}

TEST_CASE("a signature declares pointers and their directions") {
  const Kernel kernel = make_kernel({"_ZN2ns5scaleIfEEvPKT_PS1_St4pairIiPiE", {}, {{0, 8}, {8, 8}, {16, 16}}});
  CHECK(kernel.short_name == "scale");
  CHECK(kernel.parameters[0].access == Access::kRead);
  CHECK(kernel.parameters[1].access == Access::kMayWrite);
  CHECK(kernel.parameters[2].kind == Parameter::Kind::kValue);
  CHECK(make_kernel({"triton_add", {}, {{0, 8}}}).parameters[0].kind == Parameter::Kind::kUndeclared);
}

TEST_CASE("generated code and test runners are never the line to fix, wherever they lie") {
  for (const char* file : {"/cache/i4/ci4m6npingdqg63zqb3d77pd6ljcry7wf26kgp5vvaa3ko3ihtix.py", "/env/bin/pytest",
                           "/env/site-packages/pytest/__main__.py", "/env/site-packages/xdist/remote.py",
                           "/env/site-packages/execnet/gateway_base.py", "/env/site-packages/pytest_timeout.py"})
    CHECK(place_of("cuGraphLaunch", {python(file), python("serve.py")}) == "cuGraphLaunch serve.py");
  CHECK(place_of("cuGraphLaunch", {python("models/cache.py"), python("serve.py")}) == "cuGraphLaunch models/cache.py");
}

TEST_CASE("a thread that runs only library code is placed where that begins") {
  CHECK(place_of("cuMemFree", {python("/env/site-packages/torch/cuda/memory.py"),
                               python("/env/site-packages/torch/utils/data/_utils/pin_memory.py"),
                               python("/usr/lib/python3.12/threading.py")}) ==
        "cuMemFree /env/site-packages/torch/utils/data/_utils/pin_memory.py");
}

}  // namespace graphlint::model
