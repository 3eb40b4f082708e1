// Two branches each fill a shard of one array. The first one's size was rounded up, so it reaches into the second.
// expect: missing-edge
// says: bytes 2000 to 2047
// flags: --probe footprints
#include "branches.cuh"

__global__ void fill_shard(int* all, int first, int value) { all[first + threadIdx.x] = value; }

int main(int argc, char** argv) {
  const int first_size = wants_bug(argc, argv) ? 512 : 500;
  int* all = new_zeros();
  const Branches branches;
  fill_shard<<<1, first_size, 0, branches.side>>>(all, 0, 1);
  fill_shard<<<1, kCount - 500, 0, branches.main>>>(all, 500, 2);  // cause
  TRY(cudaGraphLaunch(branches.finish(), branches.main));
  return verdict(first_of(all + 499) == 1 && first_of(all + 500) == 2);
}
