// A memory planner assumes one stream, and gives a branch's input to a tensor of the branch that runs beside it.
// expect: missing-edge
// flags: --probe footprints
#include "case.cuh"

__global__ void project(const int* in, int* out) {
  for (long long start = clock64(); clock64() - start < 4'000'000;) {
  }
  out[threadIdx.x] = 10 * in[threadIdx.x];
}
__global__ void combine(const int* left, const int* right, int* out) {
  out[threadIdx.x] = left[threadIdx.x] + right[threadIdx.x];
}

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream, side;
  cudaEvent_t fork, join;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t exec = nullptr;
  int* arena;
  for (cudaStream_t* one : {&stream, &side}) cudaStreamCreateWithFlags(one, cudaStreamNonBlocking);
  for (cudaEvent_t* one : {&fork, &join}) cudaEventCreateWithFlags(one, cudaEventDisableTiming);
  cudaMalloc(&arena, 6 * kBytes);
  int *weights = arena, *normed = arena + kCount, *keys = arena + 2 * kCount, *queries = arena + 3 * kCount;
  int* out = arena + 4 * kCount;
  // In program order, both readers of `normed` come before the rotation.
  int* rotated = bug ? normed : arena + 5 * kCount;
  fill<<<1, kCount, 0, stream>>>(weights, 1);

  TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  add_one<<<1, kCount, 0, stream>>>(weights, normed);
  TRY(cudaEventRecord(fork, stream));
  TRY(cudaStreamWaitEvent(side, fork));
  project<<<1, kCount, 0, side>>>(normed, keys);
  add_one<<<1, kCount, 0, stream>>>(normed, queries);
  add_one<<<1, kCount, 0, stream>>>(queries, rotated);  // cause
  TRY(cudaEventRecord(join, side));
  TRY(cudaStreamWaitEvent(stream, join));
  combine<<<1, kCount, 0, stream>>>(rotated, keys, out);
  TRY(cudaStreamEndCapture(stream, &graph));
  TRY(cudaGraphInstantiate(&exec, graph, 0));
  TRY(cudaGraphLaunch(exec, stream));
  return verdict(first_of(out) == 24);
}
