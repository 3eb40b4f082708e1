// Host time of the calls that the recorder wraps.
// usage: gpu_loops [REPLAYS]      with a count, only replays a graph that often
#include <cuda_runtime.h>

#include <barrier>
#include <cstdlib>
#include <thread>
#include <vector>

#include "loop_server.h"

namespace {

constexpr int kThreads = 8;
constexpr int kBatch = 200;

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

// A batch is too short to fill the driver's queue, and the wait for the device is outside the timing, so that the
// device's own speed hides nothing. The first batches also pay for the switch from another process.
template <class Call>
double issue(const Lane& lane, int calls, Call call, int batches = 7) {
  std::vector<double> times;
  for (int batch = 0; batch < batches; ++batch) {
    times.push_back(microseconds_each(calls, call));
    cudaStreamSynchronize(lane.stream);
  }
  return median(times);
}

double replay_to_its_end(const Lane& lane, cudaGraphExec_t exec) {
  constexpr int kReplays = 20;
  const auto replay_and_wait = [&] {
    for (int index = 0; index < kReplays; ++index) cudaGraphLaunch(exec, lane.stream);
    cudaStreamSynchronize(lane.stream);
  };
  return issue(lane, 1, replay_and_wait, 3) / kReplays;
}

double eager_from_threads(const std::vector<Lane>& lanes) {
  std::vector<double> times(lanes.size());
  std::vector<std::thread> threads;
  std::barrier start(kThreads);
  for (std::size_t index = 0; index < lanes.size(); ++index) {
    threads.emplace_back([&, index] {
      start.arrive_and_wait();
      times[index] = issue(lanes[index], kBatch, [&] { lanes[index].launch(); });
    });
  }
  for (std::thread& thread : threads) thread.join();
  return median(times);
}

double capture_and_instantiate(const Lane& lane) {
  std::vector<cudaGraphExec_t> made;
  const double time = issue(lane, 1, [&] { made.push_back(lane.capture(100)); });
  for (cudaGraphExec_t exec : made) cudaGraphExecDestroy(exec);
  return time;
}

}  // namespace

int main(int argc, char** argv) {
  const Lane graphed, eager;
  cudaGraphExec_t small = graphed.capture(1), large = graphed.capture(100);
  if (argc > 1) {
    for (long count = std::atol(argv[1]); count > 0; --count) cudaGraphLaunch(small, graphed.stream);
    return cudaDeviceSynchronize();
  }

  const std::vector<Lane> lanes(kThreads);
  serve({{"replay_100", [&] { return replay_to_its_end(graphed, large); }},
         {"replay_100_call", [&] { return issue(graphed, 5, [&] { cudaGraphLaunch(large, graphed.stream); }); }},
         {"replay_1", [&] { return issue(graphed, kBatch, [&] { cudaGraphLaunch(small, graphed.stream); }); }},
         {"eager", [&] { return issue(eager, kBatch, [&] { eager.launch(); }); }},
         {"eager_threads", [&] { return eager_from_threads(lanes); }},
         {"eager_touching", [&] { return issue(graphed, kBatch, [&] { graphed.launch(); }); }},
         {"capture", [&] { return capture_and_instantiate(graphed); }}});
  return cudaDeviceSynchronize();
}
