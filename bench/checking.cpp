// Speed and memory of checking, on generated traces at two sizes ten times apart.
// usage: bench_checking GRAPHLINT [WORKLOAD]
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "tests/support/scenario.h"
#include "trace/writer.h"

namespace graphlint::test {
namespace {

class CountingWriter final : public trace::RecordSink {
 public:
  explicit CountingWriter(const trace::Path& path) : writer(path) {}
  void record(std::uint8_t kind, events::Bytes payload) override {
    ++count;
    writer.record(kind, payload);
  }

  trace::TraceWriter writer;
  std::uint64_t count = 0;
};

ExecHandle chain_of(Scenario& s, std::size_t nodes, Buffer in, Buffer out) {
  const Operation step = s.kernel("step", {reads(in), writes(out)});
  return s.instantiate(s.capture([&] {
    for (std::size_t node = 0; node < nodes; ++node) s.issue(step);
  }));
}

// A server's step: a temporary is filled and copied in on another stream, a graph replays, and its result is read.
void steady_loop(Scenario& s, std::size_t events) {
  const Buffer in = s.allocate(), out = s.allocate(), result = s.allocate(), segment = s.allocate(4096);
  const ExecHandle exec = chain_of(s, 100, in, out);
  const StreamHandle loader = s.new_stream();
  const EventHandle loaded = s.record(loader);
  const Operation fill = s.kernel("fill", {writes(segment)}), upload = copy(in, segment.part(0, 512)),
                  pick = s.kernel("pick", {reads(out), writes(result)});
  for (std::size_t step = 0; step < events / 9; ++step) {
    const Buffer temporary = s.block(segment.part(0, 512));
    s.issue(fill, loader);
    s.issue(upload, loader);
    s.free(temporary);
    s.wait(s.stream, s.record(loader, loaded));
    s.launch(exec);
    s.issue(pick);
    s.synchronize(s.stream);
  }
}

void chain(Scenario& s, std::size_t nodes) { s.launch(chain_of(s, nodes, s.allocate(), s.allocate())); }

// Branches of two nodes between a fork and a join. They share an input, and each has its own slice of the output.
void wide(Scenario& s, std::size_t nodes) {
  const Buffer in = s.allocate(), out = s.allocate(nodes * 64);
  const GraphHandle graph = s.create_graph();
  const NodeHandle root = s.add(graph, memset(in));
  std::vector<NodeHandle> ends;
  for (std::size_t branch = 0; branch < nodes / 2; ++branch) {
    const Buffer slice = out.part(branch * 64, 64);
    ends.push_back(s.add(graph, s.kernel("step", {reads(in), writes(slice)}), {s.add(graph, memset(slice), {root})}));
  }
  s.add(graph, copy(s.allocate(out.size), out), ends);
  s.add(graph, memset(s.allocate()));  // beside all the rest, so that no node is ordered with every other
  s.launch(s.instantiate(graph));
}

void graphs(Scenario& s, std::size_t count) {
  const Buffer weights = s.allocate(), out = s.allocate(), batch = s.allocate();
  const StreamHandle loader = s.new_stream();
  std::vector<ExecHandle> all(count);
  for (ExecHandle& exec : all) exec = chain_of(s, 20, weights, out);
  for (std::size_t launch = 0; launch < 20 * count; ++launch) {
    s.issue(memset(batch), loader);
    s.launch(all[launch % count]);
  }
}

void allocations(Scenario& s, std::size_t count) {
  const ExecHandle exec = chain_of(s, 10, s.allocate(), s.allocate());
  for (std::size_t index = 0; index < count; ++index) {
    s.issue(memset(s.allocate()));
    if (index % 10 == 0) s.launch(exec);
  }
}

// Each stream replays its own graph between a fork and a join, and the host never waits.
void streams(Scenario& s, std::size_t count) {
  std::vector<std::tuple<StreamHandle, EventHandle, ExecHandle>> lanes(count);
  for (auto& [stream, done, exec] : lanes)
    stream = s.new_stream(), done = s.record(stream), exec = chain_of(s, 2, s.allocate(), s.allocate());
  const EventHandle fork = s.record(s.stream);
  for (int round = 0; round < 500; ++round) {
    s.record(s.stream, fork);
    for (const auto& [stream, done, exec] : lanes) {
      s.wait(stream, fork);
      s.launch(exec, stream);
      s.wait(s.stream, s.record(stream, done));
    }
  }
}

struct Workload {
  const char* name;
  void (*write)(Scenario&, std::size_t);
  std::size_t size;
};

struct Cost {
  double seconds = 0, mebibytes = 0;
};

// In a child, so that its memory is its own.
template <class Work>
Cost cost_of(Work work) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) _exit(work());
  int status = 0;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  if (status != 0) throw Error("a step of the benchmark failed");
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return {seconds(usage.ru_utime) + seconds(usage.ru_stime), static_cast<double>(usage.ru_maxrss) / 1024};
}

Cost measure(const char* graphlint, const Workload& workload, std::size_t size) {
  const trace::Path path = std::filesystem::temp_directory_path() / fmt::format("graphlint-bench-{}.trace", getpid());
  cost_of([&] {
    CountingWriter sink(path);
    Scenario scenario(&sink);
    workload.write(scenario, size);
    scenario.finish();
    sink.writer.commit();
    fmt::print("{:12} {:>9}  {:>9} events", workload.name, size, sink.count);
    return std::fflush(stdout);
  });
  std::array<Cost, 3> costs;
  for (Cost& cost : costs) {
    cost = cost_of([&] {
      return std::freopen("/dev/null", "w", stdout) != nullptr
                 ? execl(graphlint, "graphlint", "check", path.c_str(), nullptr)
                 : 1;
    });
  }
  if (std::getenv("GRAPHLINT_BENCH_KEEP") == nullptr) std::filesystem::remove(path);
  std::ranges::sort(costs, {}, &Cost::seconds);
  fmt::print("  {:7.3f} s  {:6.1f} MiB", costs[1].seconds, costs[1].mebibytes);
  return costs[1];
}

constexpr std::array<Workload, 6> kWorkloads{{{"events", steady_loop, 100'000'000},
                                              {"chain", chain, 100'000},
                                              {"wide", wide, 100'000},
                                              {"graphs", graphs, 5'000},
                                              {"allocations", allocations, 1'000'000},
                                              {"streams", streams, 1'000}}};

}  // namespace
}  // namespace graphlint::test

int main(int argc, char** argv) {
  if (argc < 2) return std::fputs("usage: bench_checking GRAPHLINT [WORKLOAD]\n", stderr), 2;
  for (const auto& workload : graphlint::test::kWorkloads) {
    if (argc > 2 && std::string_view(argv[2]) != workload.name) continue;
    const auto small = measure(argv[1], workload, workload.size / 10);
    fmt::print("\n");
    const auto large = measure(argv[1], workload, workload.size);
    fmt::print("  time {:.1f}x  memory {:.1f}x\n", large.seconds / small.seconds, large.mebibytes / small.mebibytes);
  }
}
