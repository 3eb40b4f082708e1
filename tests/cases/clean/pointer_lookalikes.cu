// Parameters hold words that look like dangling pointers: an end pointer, old bytes in padding and a host cookie.
#include <cstddef>
#include <cstdlib>

#include "setup.cuh"

struct Padded {
  const int* in;
  alignas(16) int* out;
  size_t cookie;  // for the host's use only
};

__global__ void copy_range(const int* begin, const int* end, int* out) {
  if (begin + threadIdx.x < end) out[threadIdx.x] = begin[threadIdx.x];
}
__global__ void copy_padded(Padded job) { job.out[threadIdx.x] = job.in[threadIdx.x]; }

int main() {
  cudaStream_t stream = new_stream();
  int *in, *neighbour;
  for (int** buffer : {&in, &neighbour}) TRY(cudaMalloc(buffer, kBytes));  // adjacent in practice
  int *middle = new_array(0), *out = new_array(0), *long_gone = new_array(0);
  fill<<<1, kCount, 0, stream>>>(in, 5);
  TRY(cudaFree(long_gone));

  void* request = std::malloc(256);
  Padded job{middle, out, reinterpret_cast<size_t>(request)};
  static_assert(offsetof(Padded, out) == 2 * sizeof(int*));
  std::memcpy(reinterpret_cast<char*>(&job) + sizeof(int*), &long_gone, sizeof long_gone);
  void* arguments[] = {&job};
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    copy_range<<<1, kCount, 0, stream>>>(in, in + kCount, middle);
    TRY(cudaLaunchKernel(copy_padded, dim3(1), dim3(kCount), arguments, 0, stream));
  }));

  TRY(cudaFree(neighbour));
  replay(exec, stream);
  return verdict(first_of(out) == 5);
}
