// A host node's argument is deleted after the first replay.
// expect: stale-host-address
#include "setup.cuh"

struct Job {
  char name[64];
  int increment;
};

static int total = 0;
static void finish(void* job) { total += static_cast<const Job*>(job)->increment; }

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int* data = new_array(0);
  Job* job = new Job{"first", 1};
  cudaGraph_t graph = new_graph();
  cudaGraphNode_t compute = add_one_node(graph, data, data), callback;
  const cudaHostNodeParams params{finish, job};
  TRY(cudaGraphAddHostNode(&callback, graph, &compute, 1, &params));
  cudaGraphExec_t exec = instantiate(graph);
  replay(exec, stream);

  const cudaHostNodeParams next{finish, new Job{"second", 10}};
  if (!bug) TRY(cudaGraphExecHostNodeSetParams(exec, callback, &next));
  delete job;  // cause
  replay(exec, stream);
  return verdict(total == 11);
}
