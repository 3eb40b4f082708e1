// Only the captured body of an IF node uses a buffer, and that buffer is freed.
// expect: stale-address
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *in = new_array(1), *out = new_array(0);
  cudaGraph_t graph = new_graph();
  cudaGraphConditionalHandle condition;
  TRY(cudaGraphConditionalHandleCreate(&condition, graph, 1, cudaGraphCondAssignDefault));
  cudaGraph_t* bodies = add_conditional(graph, condition, cudaGraphCondTypeIf, 1);
  capture_into(bodies[0], stream, [&] { add_one<<<1, kCount, 0, stream>>>(in, out); });
  cudaGraphExec_t exec = instantiate(graph);

  if (bug) cudaFree(in);  // cause
  new_array(40);
  replay(exec, stream);
  return verdict(first_of(out) == 2);
}
