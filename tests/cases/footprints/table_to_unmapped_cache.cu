// A large cache is replaced before the first launch. Its memory goes back to the driver, so the launch faults.
// expect: stale-address
// says: loads that address
// flags: --probe footprints
#include "branches.cuh"

__global__ void read_cache(int** table, int* out) { out[threadIdx.x] = table[0][threadIdx.x] + 1; }

int main(int argc, char** argv) {
  constexpr size_t kLarge = 16 << 20;
  int *cache = new_zeros(kLarge), *larger = new_zeros(2 * kLarge), *out = new_zeros(), **table;
  TRY(cudaMalloc(&table, sizeof cache));
  TRY(cudaMemcpy(table, &cache, sizeof cache, cudaMemcpyHostToDevice));
  cudaStream_t stream = new_stream();
  cudaGraphExec_t exec = graph_of(stream, [&] { read_cache<<<1, kCount, 0, stream>>>(table, out); });
  TRY(cudaFree(cache));  // cause
  if (!wants_bug(argc, argv)) TRY(cudaMemcpyAsync(table, &larger, sizeof larger, cudaMemcpyHostToDevice, stream));
  TRY(cudaGraphLaunch(exec, stream));
  return verdict(first_of(out) == 1);
}
