// The second of two inputs is freed. It was allocated right after the first, so it begins where that ends.
// expect: stale-address
#include "../cuda/setup.cuh"

__global__ void add(const int* left, const int* right, int* out) {
  out[threadIdx.x] = left[threadIdx.x] + right[threadIdx.x];
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *left, *right, *out, *other;
  for (int** buffer : {&left, &right, &out}) {
    TRY(cudaMalloc(buffer, kBytes));
    fill<<<1, kCount, 0, stream>>>(*buffer, 1);
  }
  cudaGraphExec_t exec = instantiate(capture(stream, [&] { add<<<1, kCount, 0, stream>>>(left, right, out); }));

  if (bug) cudaFree(right);  // cause
  TRY(cudaMalloc(&other, kBytes));
  fill<<<1, kCount, 0, stream>>>(other, 40);
  TRY(cudaGraphLaunch(exec, stream));
  return verdict(first_of(out) == 2);
}
