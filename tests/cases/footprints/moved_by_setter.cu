// A setter moves one of two parallel nodes to the next rows. In the third step those are the other node's.
// expect: missing-edge
// says: launch 3
// flags: --probe footprints
#include "branches.cuh"

__global__ void fill_row(int* rows, int row, int value) { rows[row * kCount + threadIdx.x] = value; }

int main(int argc, char** argv) {
  int* rows = new_zeros(4 * kCount);
  int row = wants_bug(argc, argv) ? 2 : 3, value = 9;
  void* arguments[] = {&rows, &row, &value};
  const cudaKernelNodeParams params{reinterpret_cast<void*>(fill_row), 1, kCount, 0, arguments};
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaGraphNode_t fixed, moving;
  TRY(cudaGraphCreate(&graph, 0));
  TRY(cudaGraphAddKernelNode(&fixed, graph, nullptr, 0, &params));
  const int fixed_row = row;
  row = 0;
  TRY(cudaGraphAddKernelNode(&moving, graph, nullptr, 0, &params));
  TRY(cudaGraphInstantiate(&exec, graph, 0));
  for (int step = 0; step < 40; ++step) {
    row = step % 3;
    value = step;
    TRY(cudaGraphExecKernelNodeSetParams(exec, moving, &params));  // cause
    TRY(cudaGraphLaunch(exec, nullptr));
  }
  return verdict(first_of(rows) == 39 && first_of(rows + fixed_row * kCount) == 9);
}
