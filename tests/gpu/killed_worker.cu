// A worker process is terminated in mid-capture, through no fault of its own.
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "setup.cuh"

int main(int argc, char** argv) {
  char role[] = "worker";
  const bool is_worker = argc > 1 && std::strcmp(argv[1], role) == 0;
  cudaStream_t stream = new_stream();
  int* data = new_array(1);
  cudaGraph_t graph = capture(stream, [&] {
    add_one<<<1, kCount, 0, stream>>>(data, data);
    if (is_worker) raise(SIGTERM);
  });
  if (is_worker) return 1;
  replay(instantiate(graph), stream);

  char* arguments[] = {argv[0], role, nullptr};
  pid_t worker;
  int status = 0;
  require(posix_spawnp(&worker, argv[0], nullptr, nullptr, arguments, environ) == 0 && waitpid(worker, &status, 0) > 0);
  return verdict(WIFSIGNALED(status) && first_of(data) == 2);
}
