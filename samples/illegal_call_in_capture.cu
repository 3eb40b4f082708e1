// A layer allocates its workspace on first use, and with no warm-up that first use is inside the capture.
// expect: illegal-call-in-capture
#include "sample.cuh"

struct Layer {
  int* workspace = nullptr;

  void forward(const int* in, int* out, cudaStream_t stream) {
    if (!workspace) cudaMalloc(&workspace, kBytes);  // cause
    twice<<<1, kCount, 0, stream>>>(in, workspace);
    twice<<<1, kCount, 0, stream>>>(workspace, out);
  }
};

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *in = new_device_array(1), *out = new_device_array(0);
  Layer layer;
  if (!bug) layer.forward(in, out, stream);  // warm up

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  layer.forward(in, out, stream);
  cudaGraphExec_t exec = end_capture_and_instantiate(stream);

  cudaGraphLaunch(exec, stream);
  return verdict(first_of(out) == 4);
}
