// An update is rejected, an unrelated graph is instantiated, and the old executable is launched.
// expect: update-rejected
#include "../cuda/setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *in = new_array(1), *out = new_array(0), *unrelated = new_array(0);
  cudaGraphExec_t exec = instantiate(capture(stream, [&] { add_one<<<1, kCount, 0, stream>>>(in, out); }));
  cudaGraph_t next = capture(stream, [&] {
    add_one<<<1, kCount, 0, stream>>>(in, out);
    add_one<<<1, kCount, 0, stream>>>(out, out);
  });

  cudaGraphExecUpdateResultInfo info;
  const cudaError_t updated = cudaGraphExecUpdate(exec, next, &info);  // cause
  cudaGetLastError();
  if (updated != cudaSuccess && !bug) exec = instantiate(next);
  cudaGraphExec_t other = instantiate(capture(stream, [&] { fill<<<1, kCount, 0, stream>>>(unrelated, 1); }));
  TRY(cudaGraphLaunch(other, stream));
  TRY(cudaGraphLaunch(exec, stream));
  return verdict(first_of(out) == 3);
}
