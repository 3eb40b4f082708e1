// A graph uses every kind of host memory, rewritten between replays and launched from other frames and threads.
// link: -O2
#include <cstdlib>
#include <thread>
#include <vector>

#include "setup.cuh"

static int global_input[kCount];

static void count_replay(void* replays) { ++*static_cast<int*>(replays); }

__attribute__((noinline)) static void replay_from_depth(int depth, cudaGraphExec_t exec, cudaStream_t stream) {
  volatile char frame[512];
  frame[0] = depth;
  if (depth)
    replay_from_depth(depth - 1, exec, stream);
  else
    replay(exec, stream);
  require(frame[0] == depth);
}

// Captures and returns, but the memory belongs to its caller.
__attribute__((noinline)) static void upload(int* device, const int* host, cudaStream_t stream) {
  TRY(cudaMemcpyAsync(device, host, kBytes, cudaMemcpyHostToDevice, stream));
}

__attribute__((noinline)) static void serve(cudaStream_t stream) {
  int local[kCount] = {}, replays = 0;
  std::vector<int> heap(kCount);
  int *pinned, *managed, *mapped, *registered = static_cast<int*>(std::aligned_alloc(4096, kBytes));
  TRY(cudaMallocHost(&pinned, kBytes));
  TRY(cudaMallocManaged(&managed, kBytes));
  TRY(cudaHostRegister(registered, kBytes, cudaHostRegisterMapped));
  TRY(cudaHostGetDevicePointer(&mapped, registered, 0));
  int *from_stack = new_array(0), *from_heap = new_array(0), *from_global = new_array(0);

  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    upload(from_stack, local, stream);
    upload(from_heap, heap.data(), stream);
    upload(from_global, global_input, stream);
    add_one<<<1, kCount, 0, stream>>>(from_stack, pinned);
    add_one<<<1, kCount, 0, stream>>>(pinned, mapped);
    add_one<<<1, kCount, 0, stream>>>(mapped, managed);
    TRY(cudaLaunchHostFunc(stream, count_replay, &replays));
  }));

  for (int step = 1; step <= 4; ++step) {
    local[0] = global_input[0] = step;
    heap.assign(kCount, step);
    void* volatile unrelated = std::malloc(kBytes);
    std::free(unrelated);
    if (step % 2)
      replay_from_depth(step, exec, stream);
    else
      std::thread(replay, exec, stream).join();
    require(managed[0] == step + 3 && first_of(from_heap) == step && first_of(from_global) == step && replays == step);
  }
  TRY(cudaHostUnregister(registered));
  TRY(cudaFreeHost(pinned));
  TRY(cudaFree(managed));
  std::free(registered);
}

int main() {
  serve(new_stream());
  return verdict(true);
}
