// The stale address was passed in one packed buffer, through the `extra` argument of cuLaunchKernel.
// expect: stale-address
// link: -lcuda
#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *in = new_array(1), *out = new_array(0);
  cudaFunction_t function;
  TRY(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(add_one)));
  int* packed[] = {in, out};
  size_t size = sizeof packed;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  cudaGraphExec_t exec = instantiate(
      capture(stream, [&] { TRY(cuLaunchKernel(function, 1, 1, 1, kCount, 1, 1, 0, stream, nullptr, extra)); }));

  if (bug) cudaFree(in);  // cause
  new_array(40);
  replay(exec, stream);
  return verdict(first_of(out) == 2);
}
