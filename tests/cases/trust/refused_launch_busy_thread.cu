// Relaunches are refused because the graph's allocation is still live, while another thread polls a stream.
// expect: unfreed-graph-allocation
#include <atomic>
#include <thread>

#include "../cuda/setup.cuh"

int main(int argc, char** argv) {
  const bool bug = wants_bug(argc, argv);
  cudaStream_t stream = new_stream(), idle = new_stream();
  int *out = new_array(0), *scratch;
  cudaGraphExec_t exec = instantiate(capture(stream, [&] {
    TRY(cudaMallocAsync(&scratch, kBytes, stream));  // cause
    fill<<<1, kCount, 0, stream>>>(scratch, 1);
    add_one<<<1, kCount, 0, stream>>>(scratch, out);
    if (!bug) TRY(cudaFreeAsync(scratch, stream));
  }));

  std::atomic<int> polls = 0;
  std::atomic<bool> stop = false;
  std::thread poller([&] {
    for (; !stop; ++polls) cudaStreamQuery(idle);
  });
  for (int step = 0; step < 200 || polls < 50'000; ++step) TRY(cudaGraphLaunch(exec, stream));
  stop = true;
  poller.join();
  return verdict(first_of(out) == 2);
}
