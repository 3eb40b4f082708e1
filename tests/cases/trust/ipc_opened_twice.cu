// Two users in one process open the same handle, and one closes it. The mapping is counted, so it stays.
#include <sys/wait.h>
#include <unistd.h>

#include "../cuda/setup.cuh"

static int run_guest(int channel) {
  cudaIpcMemHandle_t handle;
  if (read(channel, &handle, sizeof handle) != sizeof handle) return 1;
  cudaStream_t stream = new_stream();
  int *kept = nullptr, *borrowed = nullptr;
  TRY(cudaIpcOpenMemHandle(reinterpret_cast<void**>(&kept), handle, cudaIpcMemLazyEnablePeerAccess));
  TRY(cudaIpcOpenMemHandle(reinterpret_cast<void**>(&borrowed), handle, cudaIpcMemLazyEnablePeerAccess));
  cudaGraphExec_t exec = instantiate(capture(stream, [&] { add_one<<<1, kCount, 0, stream>>>(kept, kept); }));
  TRY(cudaIpcCloseMemHandle(borrowed));
  TRY(cudaGraphLaunch(exec, stream));
  TRY(cudaStreamSynchronize(stream));
  return first_error;
}

int main() {
  int channel[2], status = -1;
  if (pipe(channel) != 0) return 1;
  if (fork() == 0) return run_guest(channel[0]);
  int* shared = new_array(1);
  cudaIpcMemHandle_t handle{};
  TRY(cudaIpcGetMemHandle(&handle, shared));
  if (write(channel[1], &handle, sizeof handle) == sizeof handle) wait(&status);
  return verdict(status == 0 && first_of(shared) == 2);
}
