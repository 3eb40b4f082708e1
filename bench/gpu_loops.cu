// Host time of the calls that the recorder wraps. Prints one "name microseconds" line for each loop.
#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

namespace {

constexpr int kThreads = 8;
int rounds = 101;

__global__ void step(const float* in, float* out, int count) {
  if (static_cast<int>(threadIdx.x) < count) out[threadIdx.x] = in[threadIdx.x] + 1;
}

struct Lane {
  cudaStream_t stream;
  float *in, *out;

  Lane() {
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    for (float** buffer : {&in, &out}) cudaMalloc(buffer, 1000);
  }
  void launch() const { step<<<1, 32, 0, stream>>>(in, out, 32); }

  cudaGraphExec_t capture(int nodes) const {
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
    for (int node = 0; node < nodes; ++node) launch();
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&exec, graph, 0);
    cudaGraphDestroy(graph);
    return exec;
  }
};

// The median over rounds of the time to issue `calls` calls. A round is too short to fill the driver's queue, and the
// wait for the device is outside the timing, so that the device's own speed hides nothing.
template <class Call>
double median_microseconds(const Lane& lane, int calls, Call call) {
  std::vector<double> times;
  for (int round = 0; round < rounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int index = 0; index < calls; ++index) call();
    times.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() /
                    calls);
    cudaStreamSynchronize(lane.stream);
  }
  std::nth_element(times.begin(), times.begin() + rounds / 2, times.end());
  return times[rounds / 2];
}

double eager_from_threads() {
  std::vector<double> times(kThreads);
  std::vector<std::thread> threads;
  const std::vector<Lane> lanes(kThreads);
  for (int index = 0; index < kThreads; ++index) {
    threads.emplace_back(
        [&, index] { times[index] = median_microseconds(lanes[index], 200, [&] { lanes[index].launch(); }); });
  }
  for (std::thread& thread : threads) thread.join();
  std::sort(times.begin(), times.end());
  return times[kThreads / 2];
}

}  // namespace

int main(int argc, char** argv) {
  const Lane graphed, eager;
  cudaGraphExec_t small = graphed.capture(1), large = graphed.capture(100);
  if (argc > 2 && std::strcmp(argv[1], "replays") == 0) {
    for (long count = std::atol(argv[2]); count > 0; --count) cudaGraphLaunch(small, graphed.stream);
    return cudaDeviceSynchronize();
  }
  if (argc > 1) rounds = std::atoi(argv[1]);

  const auto replay = [&](cudaGraphExec_t exec) { cudaGraphLaunch(exec, graphed.stream); };
  std::printf("replay_100 %f\n", median_microseconds(graphed, 1, [&] {
                                   for (int index = 0; index < 20; ++index) replay(large);
                                   cudaStreamSynchronize(graphed.stream);
                                 }) / 20);
  std::printf("replay_100_call %f\n", median_microseconds(graphed, 5, [&] { replay(large); }));
  std::printf("replay_1 %f\n", median_microseconds(graphed, 200, [&] { replay(small); }));
  std::printf("eager %f\n", median_microseconds(eager, 200, [&] { eager.launch(); }));
  std::printf("eager_threads %f\n", eager_from_threads());
  std::printf("eager_touching %f\n", median_microseconds(graphed, 200, [&] { graphed.launch(); }));
  std::vector<cudaGraphExec_t> made;
  std::printf("capture %f\n", median_microseconds(graphed, 1, [&] { made.push_back(graphed.capture(100)); }));
  for (cudaGraphExec_t exec : made) cudaGraphExecDestroy(exec);
  return cudaDeviceSynchronize();
}
