// A rarely used graph loses its workspace but stays ready to launch. This run happens not to need it again.
// note: dangling-graph
#include "sample.cuh"

static cudaGraphExec_t capture_model(cudaStream_t stream, const int* in, int* workspace, int* out) {
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  twice<<<1, kCount, 0, stream>>>(in, workspace);
  twice<<<1, kCount, 0, stream>>>(workspace, out);
  return end_capture_and_instantiate(stream);
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *in = new_device_array(1), *out = new_device_array(0);
  int *common_workspace = new_device_array(0), *rare_workspace = new_device_array(0);
  cudaGraphExec_t common = capture_model(stream, in, common_workspace, out);
  cudaGraphExec_t rare = capture_model(stream, in, rare_workspace, out);
  cudaGraphLaunch(rare, stream);
  cudaStreamSynchronize(stream);

  if (!bug) cudaGraphExecDestroy(rare);
  cudaFree(rare_workspace);  // cause
  for (int request = 0; request < 100; ++request) cudaGraphLaunch(common, stream);
  return verdict(first_of(out) == 4);
}
