// A kernel is launched with more threads than its block of an arena has items, and writes into the next block.
// expect: buffer-overrun
// flags: --probe footprints
#include "../include/graphlint/graphlint.h"
#include "sample.cuh"

int main(int argc, char** argv) {
  constexpr int kLengths = 200;
  cudaStream_t stream = new_stream();
  int* arena = new_device_array(5);
  int *lengths = arena, *weights = arena + kLengths;
  graphlint_block_allocated(lengths, kLengths * sizeof(int), GRAPHLINT_DEFAULT_POOL);
  graphlint_block_allocated(weights, (kCount - kLengths) * sizeof(int), GRAPHLINT_DEFAULT_POOL);
  graphlint_name_buffer(lengths, "lengths");
  graphlint_name_buffer(weights, "weights");

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  fill<<<1, wants_bug(argc, argv) ? 256 : kLengths, 0, stream>>>(lengths, 0);  // cause
  cudaGraphLaunch(end_capture_and_instantiate(stream), stream);
  return verdict(first_of(weights) == 5);
}
