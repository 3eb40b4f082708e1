// A replay faults while the next graph is being captured. That capture is ended properly, though the call fails.
// expect: replay-fault
#include "../cuda/setup.cuh"

__global__ void check(const int* index) {
  if (index[threadIdx.x] >= kCount) __trap();
}

int main(int argc, char** argv) {
  cudaStream_t stream = new_stream(), side = new_stream();
  int *index = new_array(wants_bug(argc, argv) ? kCount : 0), *out = new_array(0);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    linger<<<1, 1, 0, stream>>>();
    check<<<1, kCount, 0, stream>>>(index);
  }));

  TRY(cudaGraphLaunch(exec, stream));  // cause
  cudaGraph_t next = nullptr;
  TRY(cudaStreamBeginCapture(side, cudaStreamCaptureModeRelaxed));
  fill<<<1, kCount, 0, side>>>(out, 1);
  TRY(cudaStreamSynchronize(stream));
  TRY(cudaStreamEndCapture(side, &next));
  return verdict(next != nullptr);
}
