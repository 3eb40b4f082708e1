// A consumer starts before its producer has finished, on purpose, and waits for the data inside the kernel.
// Needs compute capability 9.0.
#include "setup.cuh"

__global__ void produce(int* out) {
  cudaTriggerProgrammaticLaunchCompletion();
  out[threadIdx.x] = 5;
}
__global__ void consume(const int* in, int* out) {
  cudaGridDependencySynchronize();
  out[threadIdx.x] = in[threadIdx.x] + 1;
}

int main() {
  cudaStream_t stream = new_stream();
  int *middle = new_array(0), *captured_out = new_array(0), *built_out = new_array(0);

  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{dim3(1), dim3(kCount), 0, stream, &overlap, 1};
  cudaGraphExec_t captured = instantiate(capture(stream, [&] {
    produce<<<1, kCount, 0, stream>>>(middle);
    TRY(cudaLaunchKernelEx(&config, consume, middle, captured_out));
    TRY(cudaMemsetAsync(middle, 0, kBytes, stream));  // ordered after the producer only through that edge
  }));
  replay(captured, stream);

  cudaGraph_t graph = new_graph();
  cudaGraphNode_t producer, consumer;
  void *producer_arguments[] = {&middle}, *consumer_arguments[] = {&middle, &built_out};
  const cudaKernelNodeParams first = kernel_params(produce, producer_arguments);
  const cudaKernelNodeParams second = kernel_params(consume, consumer_arguments);
  TRY(cudaGraphAddKernelNode(&producer, graph, nullptr, 0, &first));
  TRY(cudaGraphAddKernelNode(&consumer, graph, nullptr, 0, &second));
  cudaGraphEdgeData edge{};
  edge.from_port = cudaGraphKernelNodePortProgrammatic;
  edge.type = cudaGraphDependencyTypeProgrammatic;
  TRY(cudaGraphAddDependencies(graph, &producer, &consumer, &edge, 1));
  replay(instantiate(graph), stream);
  return verdict(first_of(captured_out) == 6 && first_of(built_out) == 6);
}
