// Frees that the driver refuses leave the graph's memory as it was.
// link: -lcuda
#include "../cuda/setup.cuh"

int main() {
  cudaStream_t stream = new_stream();
  int *in = new_array(1), *out = new_array(0), *pinned = nullptr;
  TRY(cudaMallocHost(&pinned, kBytes));
  const Physical memory;
  int* mapped = memory.map();
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    add_one<<<1, kCount, 0, stream>>>(in, mapped);
    add_one<<<1, kCount, 0, stream>>>(mapped, out);
    TRY(cudaMemcpyAsync(pinned, out, kBytes, cudaMemcpyDeviceToHost, stream));
  }));
  require(cuMemFreeHost(in) != CUDA_SUCCESS);
  require(cuMemHostUnregister(pinned) != CUDA_SUCCESS);
  require(cuMemAddressFree(reinterpret_cast<CUdeviceptr>(mapped), Physical::kSize) != CUDA_SUCCESS);
  replay(exec, stream);
  return verdict(pinned[0] == 3);
}
