// A pitched image that a captured 2D copy reads is freed.
// expect: stale-address
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  constexpr size_t kWidth = 200, kHeight = 16;
  cudaStream_t stream = new_stream();
  int* out = new_array(0);
  void *image, *other;
  size_t pitch;
  TRY(cudaMallocPitch(&image, &pitch, kWidth, kHeight));
  TRY(cudaMemset2DAsync(image, pitch, 1, kWidth, kHeight, stream));
  TRY(cudaStreamSynchronize(stream));
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    TRY(cudaMemcpy2DAsync(out, kWidth, image, pitch, kWidth, kHeight, cudaMemcpyDeviceToDevice, stream));
  }));

  if (bug) cudaFree(image);  // cause
  TRY(cudaMallocPitch(&other, &pitch, kWidth, kHeight));
  TRY(cudaMemset2DAsync(other, pitch, 2, kWidth, kHeight, stream));
  replay(exec, stream);
  return verdict(first_of(out) == 0x01010101);
}
