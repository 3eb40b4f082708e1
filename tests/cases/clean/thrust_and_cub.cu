// Thrust and CUB algorithms are captured, with temporary storage that the graph allocates and frees itself.
// link: -O2
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "setup.cuh"

constexpr int kItems = 50'000;

struct Parity {
  __device__ int operator()(int value) const { return value % 2; }
};

template <class Algorithm>
static void with_storage(cudaStream_t stream, Algorithm algorithm) {
  void* storage = nullptr;
  size_t bytes = 0;
  TRY(algorithm(storage, bytes));
  TRY(cudaMallocAsync(&storage, bytes, stream));
  TRY(algorithm(storage, bytes));
  TRY(cudaFreeAsync(storage, stream));
}

int main() {
  cudaStream_t stream = new_stream();
  int *in, *flags, *ranks, *largest = new_array(0);
  for (int** buffer : {&in, &flags, &ranks}) TRY(cudaMalloc(buffer, kItems * sizeof(int)));

  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    thrust::transform(thrust::cuda::par_nosync.on(stream), in, in + kItems, flags, Parity{});
    with_storage(stream, [&](void* storage, size_t& bytes) {
      return cub::DeviceScan::InclusiveSum(storage, bytes, flags, ranks, kItems, stream);
    });
    with_storage(stream, [&](void* storage, size_t& bytes) {
      return cub::DeviceReduce::Max(storage, bytes, ranks, largest, kItems, stream);
    });
  }));

  for (int byte = 1; byte <= 3; ++byte) {
    TRY(cudaMemsetAsync(in, byte, kItems * sizeof(int), stream));
    TRY(cudaGraphLaunch(exec, stream));
    require(first_of(largest) == byte % 2 * kItems);
  }
  return verdict(true);
}
