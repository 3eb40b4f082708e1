// Correct. A graph with allocation and free nodes runs as it does without the probe.
// flags: --probe progress
#include "read_back.cuh"

void memory_nodes(cudaStream_t stream) {
  int *out = new_array(0), *temporary = nullptr;
  cudaGraph_t graph = capture(stream, [&] {
    TRY(cudaMallocAsync(&temporary, kBytes, stream));
    fill<<<1, kCount, 0, stream>>>(temporary, 8);
    add_one<<<1, kCount, 0, stream>>>(temporary, out);
    TRY(cudaFreeAsync(temporary, stream));
  });
  replay(instantiate(graph), stream);
  EXPECT(first_of(out) == 9 && has_size(graph, 4, 3));
}

int main() {
  memory_nodes(new_stream());
  return verdict(true);
}
