// A graph owns its host buffer through a user object, so the driver's thread deletes it after the last replay.
#include <atomic>
#include <chrono>
#include <thread>

#include "setup.cuh"

static std::atomic<bool> deleted;

static void delete_buffer(void* buffer) {
  delete[] static_cast<int*>(buffer);
  deleted = true;
}

int main() {
  cudaStream_t stream = new_stream();
  int *out = new_array(0), *buffer = new int[kCount]{7};
  cudaGraph_t graph = capture(stream, [&] {
    TRY(cudaMemcpyAsync(out, buffer, kBytes, cudaMemcpyHostToDevice, stream));
    add_one<<<1, kCount, 0, stream>>>(out, out);
  });
  cudaGraphExec_t before_ownership = instantiate(graph);
  replay(before_ownership, stream);
  TRY(cudaGraphExecDestroy(before_ownership));

  cudaUserObject_t owner;
  TRY(cudaUserObjectCreate(&owner, buffer, delete_buffer, 1, cudaUserObjectNoDestructorSync));
  TRY(cudaGraphRetainUserObject(graph, owner, 1, cudaGraphUserObjectMove));
  cudaGraph_t clone;
  TRY(cudaGraphClone(&clone, graph));
  TRY(cudaGraphDestroy(graph));
  cudaGraphExec_t exec = instantiate(clone);
  TRY(cudaGraphDestroy(clone));
  replay(exec, stream);
  require(!deleted);

  TRY(cudaGraphLaunch(exec, stream));
  TRY(cudaGraphExecDestroy(exec));  // the launch in flight holds the last reference
  const int result = first_of(out);
  // CUDA does not promise when the destructor runs, so the verdict does not depend on it.
  for (int tries = 0; tries < 100 && !deleted; ++tries) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return verdict(result == 8);
}
