// Correct. Threads launch, capture and replay the kernels of one module, while others' launches are being measured.
// flags: --probe footprints
#include "branches.cuh"

#include <atomic>
#include <thread>
#include <vector>

__global__ void count_up(int* counts) { ++counts[threadIdx.x]; }

constexpr int kRounds = 3, kLaunches = 24;

bool replay_and_capture_again() {
  cudaStream_t stream = new_stream();
  int *counts, last = 0;
  TRY(cudaMalloc(&counts, kBytes));
  fill<<<1, kCount, 0, stream>>>(counts, 0);
  for (int round = 0; round < kRounds; ++round) {
    cudaGraphExec_t exec = graph_of(stream, [&] {
      count_up<<<1, kCount, 0, stream>>>(counts);
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    });
    for (int launch = 0; launch < kLaunches; ++launch) {
      TRY(cudaGraphLaunch(exec, stream));
      count_up<<<1, kCount, 0, stream>>>(counts);
    }
    TRY(cudaGraphExecDestroy(exec));
  }
  TRY(cudaMemcpyAsync(&last, counts, sizeof last, cudaMemcpyDeviceToHost, stream));
  TRY(cudaStreamSynchronize(stream));
  return last == 2 * kRounds * kLaunches;
}

bool launch_until(const std::atomic<bool>& is_over) {
  int *counts, launches = 0, last = 0;
  TRY(cudaMalloc(&counts, kBytes));
  fill<<<1, kCount, 0, cudaStreamPerThread>>>(counts, 0);
  for (; !is_over; ++launches) {
    count_up<<<1, kCount, 0, cudaStreamPerThread>>>(counts);
    std::this_thread::sleep_for(std::chrono::microseconds(launches < 200 ? 50 : 5000));
  }
  TRY(cudaMemcpyAsync(&last, counts, sizeof last, cudaMemcpyDeviceToHost, cudaStreamPerThread));
  TRY(cudaStreamSynchronize(cudaStreamPerThread));
  return last == launches;
}

// A long capture of a blocking stream, which a wait for the device or any use of the legacy stream would break.
bool capture_until(const std::atomic<bool>& is_over, cudaStream_t blocking, int* counts) {
  cudaGraphExec_t exec = graph_of(blocking, [&] {
    count_up<<<1, kCount, 0, blocking>>>(counts);
    while (!is_over) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
  return cudaGraphLaunch(exec, blocking) == cudaSuccess;
}

int main() {
  int* counts = new_zeros();
  cudaStream_t blocking;
  TRY(cudaStreamCreate(&blocking));
  std::atomic<bool> is_over = false, is_right = true;
  const auto check = [&is_right](bool went_right) {
    if (!went_right) is_right = false;
  };
  std::vector<std::thread> replayers, others;
  for (int index = 0; index < 2; ++index) others.emplace_back([&] { check(launch_until(is_over)); });
  for (int index = 0; index < 3; ++index) replayers.emplace_back([&] { check(replay_and_capture_again()); });
  for (std::thread& thread : replayers) thread.join();
  others.emplace_back([&] { check(capture_until(is_over, blocking, counts)); });
  check(replay_and_capture_again());
  is_over = true;
  for (std::thread& thread : others) thread.join();
  return verdict(is_right && first_of(counts) == 1);
}
