// A graph is destroyed after its first instantiation, though a second worker has yet to instantiate it.
// expect: invalid-handle
#include "sample.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int* data = new_device_array(1);

  cudaGraph_t graph;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  twice<<<1, kCount, 0, stream>>>(data, data);
  cudaStreamEndCapture(stream, &graph);

  cudaGraphExec_t first_worker, second_worker;
  cudaGraphInstantiate(&first_worker, graph);
  if (bug) cudaGraphDestroy(graph);  // cause
  cudaGraphLaunch(first_worker, stream);

  if (cudaGraphInstantiate(&second_worker, graph) != cudaSuccess) return verdict(false);
  cudaGraphLaunch(second_worker, stream);
  return verdict(first_of(data) == 4);
}
