// A kernel takes a functor with no members by reference: a host address that it never reads.
#include "../cuda/case.cuh"

struct Twice {
  __device__ int operator()(int value) const { return 2 * value; }
};

template <class Operation>
__global__ void apply(int* data, const Operation& operation) {
  data[threadIdx.x] = operation(data[threadIdx.x]);
}

int main() {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  int* data;
  cudaStreamCreate(&stream);
  cudaMalloc(&data, kBytes);
  const Twice twice;
  TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  fill<<<1, kCount, 0, stream>>>(data, 4);
  apply<<<1, kCount, 0, stream>>>(data, twice);
  TRY(cudaStreamEndCapture(stream, &graph));
  TRY(cudaGraphInstantiate(&exec, graph, 0));
  TRY(cudaGraphLaunch(exec, stream));
  return verdict(first_of(data) == 8);
}
