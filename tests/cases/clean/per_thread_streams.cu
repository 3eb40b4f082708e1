// The null stream of one thread captures while the null stream of another works: they are different streams.
// link: --default-stream per-thread
#include <thread>

#include "setup.cuh"

int main() {
  int *data = new_array(0), *unrelated = new_array(0);
  cudaStream_t blocking;
  TRY(cudaStreamCreate(&blocking));
  const auto other_thread = [&] {
    add_one<<<1, kCount>>>(unrelated, unrelated);
    TRY(cudaStreamSynchronize(nullptr));
  };

  for (cudaStream_t stream : {cudaStream_t{}, cudaStreamPerThread, blocking}) {
    const auto work = [&] {
      add_one<<<1, kCount, 0, stream>>>(data, data);
      std::thread(other_thread).join();
      add_one<<<1, kCount, 0, stream>>>(data, data);
    };
    replay(instantiate(capture(stream, work, cudaStreamCaptureModeThreadLocal)), stream);
  }
  return verdict(first_of(data) == 6 && first_of(unrelated) == 3);
}
