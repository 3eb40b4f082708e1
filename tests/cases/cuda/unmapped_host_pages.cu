// A captured copy reads mapped pages that are unmapped, and whose address goes to the next mapping.
// expect: stale-host-address
#include <sys/mman.h>

#include "setup.cuh"

static int* map_pages(void* hint) {
  return static_cast<int*>(mmap(hint, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *out = new_array(0), *shard = map_pages(nullptr);
  shard[0] = 7;
  cudaGraphExec_t exec =
      instantiate(capture(stream, [&] { TRY(cudaMemcpyAsync(out, shard, kBytes, cudaMemcpyHostToDevice, stream)); }));

  if (bug) munmap(shard, kBytes);  // cause
  map_pages(shard)[0] = 40;
  replay(exec, stream);
  return verdict(first_of(out) == 7);
}
