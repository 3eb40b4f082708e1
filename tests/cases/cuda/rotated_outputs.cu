// Two parallel copies get new targets before every launch, and after a few steps they get the same one.
// expect: missing-edge
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  constexpr cudaMemcpyKind kKind = cudaMemcpyDeviceToDevice;
  cudaStream_t stream = new_stream();
  int *ones = new_array(1), *twos = new_array(2);
  int* slots[] = {new_array(0), new_array(0), new_array(0), new_array(0)};
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t first, second;
  TRY(cudaGraphAddMemcpyNode1D(&first, graph, nullptr, 0, slots[0], ones, kBytes, kKind));
  TRY(cudaGraphAddMemcpyNode1D(&second, graph, nullptr, 0, slots[1], twos, kBytes, kKind));
  cudaGraphExec_t exec = instantiate(graph);

  bool right = true;
  for (int step = 0; step < 12; ++step) {
    int *mine = slots[step % 4], *other = slots[(step + 1) % (bug ? 3 : 4)];
    TRY(cudaGraphExecMemcpyNodeSetParams1D(exec, first, mine, ones, kBytes, kKind));
    TRY(cudaGraphExecMemcpyNodeSetParams1D(exec, second, other, twos, kBytes, kKind));  // cause
    replay(exec, stream);
    right &= first_of(mine) == 1 && first_of(other) == 2;
  }
  return verdict(right);
}
