// Two branches clear the left and right of an image with 2D memsets, and overlap by one column.
// expect: missing-edge
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  constexpr size_t kPitch = 512, kHalf = kPitch / 2, kRows = kBytes / kPitch;
  cudaStream_t stream = new_stream(), side = new_stream();
  int* pixels = new_array(0);
  char* image = reinterpret_cast<char*>(pixels);

  cudaGraph_t graph = nullptr;
  TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  run_after(side, stream);
  TRY(cudaMemset2DAsync(image, kPitch, 1, bug ? kHalf + 1 : kHalf, kRows, stream));
  TRY(cudaMemset2DAsync(image + kHalf, kPitch, 2, kHalf, kRows, side));  // cause
  run_after(stream, side);
  TRY(cudaStreamEndCapture(stream, &graph));
  replay(instantiate(graph), stream);
  return verdict(first_of(pixels) == 0x01010101 && first_of(pixels + kHalf / sizeof(int)) == 0x02020202);
}
