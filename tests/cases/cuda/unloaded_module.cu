// A cache of compiled kernels unloads a module that a graph still runs.
// expect: invalid-handle
// link: -lcuda
#include "add_one_ptx.cuh"
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *in = new_array(1), *out = new_array(0);
  CUmodule used, unused;
  CUfunction function;
  for (CUmodule* module : {&used, &unused}) TRY(cuModuleLoadData(module, kAddOnePtx));
  TRY(cuModuleGetFunction(&function, used, "add_one"));
  void* arguments[] = {&in, &out};
  cudaGraphExec_t exec = instantiate(
      capture(stream, [&] { TRY(cuLaunchKernel(function, 1, 1, 1, kCount, 1, 1, 0, stream, arguments, nullptr)); }));

  TRY(cuModuleUnload(bug ? used : unused));  // cause
  replay(exec, stream);
  return verdict(first_of(out) == 2);
}
