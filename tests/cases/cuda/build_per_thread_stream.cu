// With per-thread default streams the null stream can be captured, but it no longer waits for blocking streams.
// expect: replay-race
// link: --default-stream per-thread
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  int *in = new_array(1), *out = new_array(0);
  cudaStream_t loader;
  TRY(cudaStreamCreate(&loader));
  cudaGraphExec_t exec = instantiate(capture(nullptr, [&] { add_one<<<1, kCount>>>(in, out); }));

  slow_fill<<<1, kCount, 0, loader>>>(in, 5);  // cause
  if (!bug) run_after(nullptr, loader);
  TRY(cudaGraphLaunch(exec, nullptr));
  return verdict(first_of(out) == 6);
}
