// Graphs and eager kernels for the footprints probe.
#include <optional>
#include <thread>
#include <vector>

#include "tests/recorder/program.h"

namespace {

FakeKernel store{"_Z5storePi", 1};

struct Store : CUDA_KERNEL_NODE_PARAMS {
  explicit Store(CUdeviceptr to) : CUDA_KERNEL_NODE_PARAMS{}, address(to) {
    func = reinterpret_cast<CUfunction>(&store);
    kernelParams = &argument;
  }
  CUdeviceptr address;
  void* argument = &address;
};

void run_store(CUstream stream, CUdeviceptr to) {
  const Store work(to);
  cuLaunchKernel(work.func, 1, 1, 1, 1, 1, 1, 0, stream, work.kernelParams, nullptr);  // cause: eager
}

// Two parallel nodes. The graph is destroyed at once, as PyTorch's are.
struct TwoStores {
  explicit TwoStores(CUdeviceptr distance) {
    const Store one(buffer + 64), other(buffer + 64 + distance);
    CUgraph graph = nullptr;
    cuGraphCreate(&graph, 0);
    cuGraphAddKernelNode(&first, graph, nullptr, 0, &one);
    cuGraphAddKernelNode(&second, graph, nullptr, 0, &other);  // cause: beside
    cuGraphInstantiate(&exec, graph, 0);
    cuGraphDestroy(graph);
  }

  void replay(int times) const {
    while (times-- > 0) cuGraphLaunch(exec, stream);
  }

  CUstream stream = new_stream();
  CUdeviceptr buffer = new_buffer();
  CUgraphNode first = nullptr, second = nullptr;
  CUgraphExec exec = nullptr;
};

std::function<void()> measured(void (*work)()) {
  return [work] {
    fake_define(&store, [](const std::uint64_t*) {});
    cuInit(0);
    work();
    const int waits = fake_synchronizations();
    std::printf("%d waits, error %d, ", waits, cuStreamSynchronize(nullptr));
    std::printf("%d patched\n", fake_patched_launches());
  };
}

void change_after_the_chosen() {
  const TwoStores old(16);
  old.replay(17);
  const Store moved(old.buffer + 512);
  cuGraphExecKernelNodeSetParams(old.exec, old.second, &moved);
  const TwoStores young(16);
  for (int step = 0; step < 3; ++step) {
    young.replay(1);
    old.replay(1);
  }
}

void launch_from_threads() {
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([] {
      for (int round = 0; round < 3; ++round) {
        cuGraphExecDestroy(capture(new_stream(), [] { usleep(2000); }));
        const TwoStores graph(16);
        for (int step = 0; step < 20; ++step) {
          graph.replay(1);
          run_store(graph.stream, graph.buffer);
        }
        cuGraphExecDestroy(graph.exec);
        cuStreamDestroy(graph.stream);
      }
    });
  }
}

}  // namespace

Stories footprint_stories() {
  return {
      {"stores-together", measured([] { TwoStores(0).replay(1); })},
      {"stores-apart", measured([] { TwoStores(16).replay(40); })},
      {"eager-store", measured([] {
         const TwoStores graph(16);
         graph.replay(1);
         run_store(new_stream(), new_buffer());
         run_store(new_stream(), graph.buffer + 64);
       })},
      {"change-after-the-chosen", measured(change_after_the_chosen)},
      {"work-that-waits", measured([] {
         const TwoStores graph(16);
         fake_lag();
         graph.replay(20);
         TwoStores(16).replay(1);
       })},
      {"stores-in-a-capture", measured([] {
         std::optional<TwoStores> graph;
         capture(new_stream(), [&graph] { graph.emplace(16); });
         graph->replay(1);
       })},
      {"stores-from-threads", measured(launch_from_threads)},
  };
}
