// A program with no runtime at all, linked straight to the driver, frees a captured kernel's input.
// expect: stale-address
// link: -cudart none -lcuda -x c++
#include <cuda.h>

#include <cstdio>
#include <cstring>

#include "add_one_ptx.cuh"

constexpr unsigned kCount = 1000;

static CUresult first_error = CUDA_SUCCESS;
static void note(CUresult status) {
  if (first_error == CUDA_SUCCESS) first_error = status;
}

static CUdeviceptr new_array(unsigned value) {
  CUdeviceptr array = 0;
  note(cuMemAlloc(&array, kCount * sizeof(int)));
  note(cuMemsetD32(array, value, kCount));
  note(cuCtxSynchronize());
  return array;
}

int main(int argc, char** argv) {
  const bool bug = argc > 1 && std::strcmp(argv[1], "bug") == 0;
  CUdevice device;
  CUcontext context;
  CUmodule module;
  CUfunction add_one;
  CUstream stream;
  note(cuInit(0));
  note(cuDeviceGet(&device, 0));
  note(cuDevicePrimaryCtxRetain(&context, device));
  note(cuCtxSetCurrent(context));
  note(cuModuleLoadData(&module, kAddOnePtx));
  note(cuModuleGetFunction(&add_one, module, "add_one"));
  note(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  CUdeviceptr in = new_array(1), out = new_array(0);

  CUgraph graph = nullptr;
  CUgraphExec exec = nullptr;
  void* arguments[] = {&in, &out};
  note(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  note(cuLaunchKernel(add_one, 1, 1, 1, kCount, 1, 1, 0, stream, arguments, nullptr));
  note(cuStreamEndCapture(stream, &graph));
  note(cuGraphInstantiate(&exec, graph, 0));

  if (bug) cuMemFree(in);  // cause
  new_array(40);
  note(cuGraphLaunch(exec, stream));
  note(cuStreamSynchronize(stream));
  int value = -1;
  note(cuMemcpyDtoH(&value, out, sizeof value));
  if (first_error != CUDA_SUCCESS)
    std::printf("outcome: error %d\n", first_error);
  else
    std::printf("outcome: %s\n", value == 2 ? "right" : "wrong");
}
