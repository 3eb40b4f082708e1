// The driver refuses to unmap half of a mapping, so the graph's memory stays where it is.
// link: -lcuda
#include "../cuda/setup.cuh"

int main() {
  cudaStream_t stream = new_stream();
  int* out = new_array(0);
  const Physical memory;
  int* in = memory.map();
  fill<<<1, kCount, 0, stream>>>(in, 1);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] { add_one<<<1, kCount, 0, stream>>>(in, out); }));

  const bool refused = cuMemUnmap(reinterpret_cast<CUdeviceptr>(in), Physical::kSize / 2) != CUDA_SUCCESS;
  TRY(cudaGraphLaunch(exec, stream));
  return verdict(refused && first_of(out) == 2);
}
