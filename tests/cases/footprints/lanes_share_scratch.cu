// Two graphs run side by side, and find their scratch space through a context in device memory. Both got the same.
// expect: replay-race
// flags: --probe footprints
#include "branches.cuh"

struct Context {
  int *scratch, *out;
};

__global__ void shift(const Context* context, int value) {
  context->scratch[threadIdx.x] = value;
  __syncthreads();
  context->out[threadIdx.x] = context->scratch[(threadIdx.x + 1) % kCount];
}

int main(int argc, char** argv) {
  int* scratch = new_zeros(2 * kCount);
  const Context lanes[] = {{scratch, new_zeros()}, {scratch + (wants_bug(argc, argv) ? 0 : kCount), new_zeros()}};
  Context* contexts;
  TRY(cudaMalloc(&contexts, sizeof lanes));
  TRY(cudaMemcpy(contexts, lanes, sizeof lanes, cudaMemcpyHostToDevice));
  TRY(cudaDeviceSynchronize());
  cudaStream_t left = new_stream(), right = new_stream();
  cudaGraphExec_t first = graph_of(left, [&] { shift<<<1, kCount, 0, left>>>(contexts, 1); });
  cudaGraphExec_t second = graph_of(right, [&] { shift<<<1, kCount, 0, right>>>(contexts + 1, 2); });
  TRY(cudaGraphLaunch(first, left));
  TRY(cudaGraphLaunch(second, right));  // cause
  return verdict(first_of(lanes[0].out) == 1 && first_of(lanes[1].out) == 2);
}
