// Correct. After a reset the probe loads its code and pins its memory again, in the middle of a capture.
// flags: --probe progress
#include "read_back.cuh"

void after_a_reset() {
  TRY(cudaDeviceReset());
  cudaStream_t stream = new_stream();
  int* data = new_array(0);
  cudaGraph_t graph = new_graph();
  add_one_node(graph, data, data);
  cudaGraphExec_t first = nullptr;
  cudaGraphExec_t second = instantiate(capture(
      stream,
      [&] {
        add_one<<<1, kCount, 0, stream>>>(data, data);
        first = instantiate(graph);
      },
      cudaStreamCaptureModeRelaxed));
  replay(first, stream);
  replay(second, stream);
  EXPECT(first_of(data) == 2);
}

int main() {
  cudaGraph_t graph = new_graph();
  int* data = new_array(0);
  add_one_node(graph, data, data);
  replay(instantiate(graph), new_stream());
  after_a_reset();
  return verdict(true);
}
