// A loader uploads the next batch into a ring while a replay reads the slot that a counter on the device names.
// The loader is one slot further ahead than the ring has room for.
// expect: replay-race
// flags: --probe footprints
#include "branches.cuh"

constexpr int kSlots = 2;

__global__ void consume(const int* ring, const int* step, int* out) {
  out[threadIdx.x] += ring[(1 + *step % kSlots) * kCount + threadIdx.x];
}
__global__ void advance(int* step) { ++*step; }

int main(int argc, char** argv) {
  const int ahead = wants_bug(argc, argv) ? 2 : 1;
  int *ring = new_zeros((1 + kSlots) * kCount), *step = new_zeros(1), *out = new_zeros(), *batches;
  TRY(cudaMallocHost(&batches, 8 * kBytes));
  for (int index = 0; index < 8 * kCount; ++index) batches[index] = index / kCount;
  cudaStream_t compute = new_stream(), loader = new_stream();
  cudaGraphExec_t exec = graph_of(compute, [&] {
    consume<<<1, kCount, 0, compute>>>(ring, step, out);
    advance<<<1, 1, 0, compute>>>(step);
  });
  for (int number = 0; number < 5; ++number) {
    const int next = number + ahead;
    int* slot = ring + (1 + next % kSlots) * kCount;
    TRY(cudaGraphLaunch(exec, compute));
    TRY(cudaMemcpyAsync(slot, batches + next * kCount, kBytes, cudaMemcpyDefault, loader));  // cause
    TRY(cudaDeviceSynchronize());
  }
  return verdict(first_of(out) == 0 + 1 + 2 + 3 + 4);
}
