// One physical allocation is mapped twice. A replay reads one view while another stream writes the other.
// expect: replay-race
// link: -lcuda
#include "../cuda/setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream(), loader = new_stream();
  int* out = new_array(0);
  const Physical memory;
  int *view = memory.map(), *alias = memory.map();
  cudaGraphExec_t exec = instantiate(capture(stream, [&] { add_one<<<1, kCount, 0, stream>>>(view, out); }));

  linger<<<1, 1, 0, loader>>>();
  fill<<<1, kCount, 0, loader>>>(alias, 5);  // cause
  if (!bug) run_after(stream, loader);
  TRY(cudaGraphLaunch(exec, stream));
  return verdict(first_of(out) == 6);
}
