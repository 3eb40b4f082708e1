// A kernel reads registered host memory, which stays allocated but is unregistered.
// expect: stale-host-address
#include <cstdlib>

#include "setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream();
  int *host = static_cast<int*>(std::aligned_alloc(4096, kBytes)), *mapped, *out = new_array(0);
  for (int i = 0; i < kCount; ++i) host[i] = 7;
  TRY(cudaHostRegister(host, kBytes, cudaHostRegisterMapped));
  TRY(cudaHostGetDevicePointer(&mapped, host, 0));
  cudaGraphExec_t exec = instantiate(capture(stream, [&] { add_one<<<1, kCount, 0, stream>>>(mapped, out); }));
  replay(exec, stream);

  if (bug) cudaHostUnregister(host);  // cause
  replay(exec, stream);
  return verdict(first_of(out) == 8);
}
