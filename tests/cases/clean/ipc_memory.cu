// Two processes replay graphs on one buffer in turn. The second closing its mapping does not free the first's memory.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <string>

#include "setup.cuh"

static cudaGraphExec_t capture_increment(cudaStream_t stream, int* data) {
  return instantiate(capture(stream, [&] { add_one<<<1, kCount, 0, stream>>>(data, data); }));
}

static std::string to_hex(const cudaIpcMemHandle_t& handle) {
  std::string text;
  for (unsigned char byte : handle.reserved) text += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  return text;
}

static cudaIpcMemHandle_t from_hex(const std::string& text) {
  cudaIpcMemHandle_t handle;
  for (size_t i = 0; i < sizeof handle.reserved; ++i) {
    handle.reserved[i] = std::stoi(text.substr(2 * i, 2), nullptr, 16);
  }
  return handle;
}

static int run_guest(const cudaIpcMemHandle_t& handle) {
  cudaStream_t stream = new_stream();
  for (int visit = 0; visit < 2; ++visit) {
    void* shared = nullptr;
    TRY(cudaIpcOpenMemHandle(&shared, handle, cudaIpcMemLazyEnablePeerAccess));
    if (!shared) break;
    replay(capture_increment(stream, static_cast<int*>(shared)), stream);
    TRY(cudaIpcCloseMemHandle(shared));
  }
  return first_error == cudaSuccess ? 0 : 1;
}

int main(int argc, char** argv) {
  char role[] = "guest";
  if (argc > 2 && std::strcmp(argv[1], role) == 0) return run_guest(from_hex(argv[2]));

  cudaStream_t stream = new_stream();
  int* shared;
  TRY(cudaMalloc(&shared, 2 << 20));
  fill<<<1, kCount, 0, stream>>>(shared, 0);
  cudaGraphExec_t exec = capture_increment(stream, shared);
  replay(exec, stream);

  cudaIpcMemHandle_t handle{};
  TRY(cudaIpcGetMemHandle(&handle, shared));
  std::string text = to_hex(handle);
  char* arguments[] = {argv[0], role, text.data(), nullptr};
  pid_t guest;
  int status = -1;
  require(posix_spawnp(&guest, argv[0], nullptr, nullptr, arguments, environ) == 0 && waitpid(guest, &status, 0) > 0);
  replay(exec, stream);
  return verdict(status == 0 && first_of(shared) == 4);
}
