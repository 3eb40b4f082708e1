// Speed and memory of checking, on generated traces at two sizes ten times apart.
// usage: bench_checking GRAPHLINT [WORKLOAD]
//        bench_checking --write WORKLOAD SIZE TRACE      keeps one trace, for a profiler
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "bench/workloads.h"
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
  const bool has_findings = WIFEXITED(status) && WEXITSTATUS(status) == 1;
  if (status != 0 && !has_findings) throw Error("a step of the benchmark failed");
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return {seconds(usage.ru_utime) + seconds(usage.ru_stime), static_cast<double>(usage.ru_maxrss) / 1024};
}

trace::Path reference_of(trace::Path path) { return path.replace_extension("eager.trace"); }

// Returns how many events it has.
std::uint64_t write_run(const Workload& workload, std::size_t size, const trace::Path& path, Machine::Mode mode) {
  CountingWriter sink(path);
  if (workload.compute != nullptr) {
    Tensors gpu(mode, {}, &sink);
    workload.compute(gpu, size);
    gpu.finish();
  } else {
    Scenario scenario(&sink);
    workload.write(scenario, size);
    scenario.finish();
  }
  sink.writer.commit();
  return sink.count;
}

int write_trace(const Workload& workload, std::size_t size, const trace::Path& path) {
  if (workload.compute != nullptr) write_run(workload, size, reference_of(path), Machine::Mode::kEager);
  fmt::print("{:>10} events", write_run(workload, size, path, Machine::Mode::kGraphs));
  return std::fflush(stdout);
}

Cost check(const char* graphlint, const trace::Path& path) {
  return cost_of([&] {
    const std::string against = "--against=" + reference_of(path).string();
    if (std::freopen("/dev/null", "w", stdout) != nullptr)
      execl(graphlint, "graphlint", "check", path.c_str(), exists(reference_of(path)) ? against.c_str() : nullptr,
            nullptr);
    return 2;
  });
}

// Ten small checks take about as long as the large one beside them, so a machine whose speed drifts slows both alike.
void measure(const char* graphlint, const Workload& workload) {
  constexpr std::size_t kFactor = 10, kRounds = 3;
  const auto write = [&workload](std::size_t size) {
    trace::Path path = std::filesystem::temp_directory_path() / fmt::format("graphlint-{}-{}.trace", getpid(), size);
    cost_of([&] { return write_trace(workload, size, path); });
    return path;
  };
  fmt::print("{:13}{:>10}", workload.name, workload.size);
  const trace::Path small_trace = write(workload.size / kFactor), large_trace = write(workload.size);
  std::array<double, kRounds> seconds{}, ratios{};
  Cost small, large;
  for (std::size_t round = 0; round < kRounds; ++round) {
    double small_seconds = 0;
    for (std::size_t run = 0; run < kFactor; ++run) {
      if (run == kFactor / 2) large = check(graphlint, large_trace);
      small = check(graphlint, small_trace);
      small_seconds += small.seconds / kFactor;
    }
    seconds.at(round) = large.seconds;
    ratios.at(round) = large.seconds / small_seconds;
  }
  for (const trace::Path& path : {small_trace, large_trace, reference_of(small_trace), reference_of(large_trace)})
    std::filesystem::remove(path);
  std::ranges::sort(seconds);
  std::ranges::sort(ratios);
  fmt::print("  {:7.3f} s ({:.3f} to {:.3f}) {:6.1f} MiB  time {:4.1f}x  memory {:4.1f}x\n", seconds[kRounds / 2],
             seconds.front(), seconds.back(), large.mebibytes, ratios[kRounds / 2], large.mebibytes / small.mebibytes);
}

int run(const std::vector<const char*>& arguments) {
  const bool only_writes = arguments.size() == 4 && arguments[0] == std::string_view("--write");
  bool is_known = false;
  for (const Workload& workload : all_workloads()) {
    if (arguments.empty() || (arguments.size() > 1 && arguments[1] != workload.name)) continue;
    if (only_writes) return write_trace(workload, std::stoul(arguments[2]), arguments[3]);
    measure(arguments[0], workload);
    is_known = true;
  }
  if (!is_known) std::fputs("usage: bench_checking GRAPHLINT [WORKLOAD] | --write WORKLOAD SIZE TRACE\n", stderr);
  return is_known ? 0 : 2;
}

}  // namespace
}  // namespace graphlint::test

int main(int argc, char** argv) { return graphlint::test::run({argv + 1, argv + argc}); }
