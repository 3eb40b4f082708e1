// Shared by every sample: `./sample bug` runs the faulty variant, `./sample ok` its repaired twin.
#pragma once
#include <cuda_runtime.h>

#include <cstdio>
#include <cstring>

constexpr int kCount = 1000;
constexpr size_t kBytes = kCount * sizeof(int);

__global__ void fill(int* out, int value) { out[threadIdx.x] = value; }
__global__ void twice(const int* in, int* out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }

inline bool wants_bug(int argc, char** argv) { return argc > 1 && std::strcmp(argv[1], "bug") == 0; }

inline cudaStream_t new_stream() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

inline int* new_device_array(int value) {
  int* array;
  cudaMalloc(&array, kBytes);
  fill<<<1, kCount>>>(array, value);
  cudaDeviceSynchronize();
  return array;
}

inline cudaGraphExec_t end_capture_and_instantiate(cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr;
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&exec, graph);
  cudaGraphDestroy(graph);
  return exec;
}

inline int first_of(const int* device) {
  int value = -1;
  cudaDeviceSynchronize();
  cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost);
  return value;
}

// Prints what the program's author would see without any tool.
inline int verdict(bool right) {
  if (const cudaError_t error = cudaGetLastError())
    std::printf("outcome: error %s\n", cudaGetErrorName(error));
  else
    std::printf("outcome: %s\n", right ? "right" : "wrong");
  return 0;
}
