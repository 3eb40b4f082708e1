// Programs whose kernels compute something, for the values probe. They need FAKE_REAL_MEMORY.
#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <memory>
#include <thread>
#include <vector>

#include "tests/recorder/program.h"

namespace {

constexpr std::size_t kRows = 4;
using Row = std::array<float, kRows>;
using Words = const std::uint64_t*;

float* floats(std::uint64_t address) {
  return reinterpret_cast<float*>(address);  // NOLINT(performance-no-int-to-ptr)
}

FakeKernel divide{"_Z6dividePKfS0_Pf", 3}, normalise{"_Z9normalisePKfPf", 2}, keep_first{"_Z10keep_firstPKfPf", 2};
FakeKernel fault_if{"fault_if", 1}, weigh{"_Z5weighPKfPfl", 3}, square{"_Z6squarePf", 1};

void define_kernels() {
  fake_define(&divide, [](Words words) {
    std::transform(floats(words[0]), floats(words[0]) + kRows, floats(words[1]), floats(words[2]), std::divides());
  });
  fake_define(&normalise, [](Words words) {
    float total = 0;
    for (std::size_t row = 0; row < kRows; ++row) total += floats(words[0])[row];
    for (std::size_t row = 0; row < kRows; ++row) floats(words[1])[row] = floats(words[0])[row] / total;
  });
  fake_define(&keep_first, [](Words words) { std::fill_n(floats(words[1]), kRows, *floats(words[0])); });
  fake_define(&weigh, [](Words words) {
    for (std::size_t row = 0; row < kRows; ++row)
      floats(words[1])[row] = floats(words[0])[row] * static_cast<float>(words[2]);
  });
  fake_define(&square, [](Words words) { *floats(words[0]) *= *floats(words[0]); });
  fake_define(&fault_if, [](Words) {});
}

CUdeviceptr new_rows() {
  CUdeviceptr buffer = 0;
  cuMemAlloc(&buffer, sizeof(Row));
  return buffer;
}

// A macro, so that each launch has its own line.
#define LAUNCH(kernel, stream, ...)                                                                            \
  [&](std::vector<std::uint64_t> words) {                                                                      \
    std::vector<void*> arguments;                                                                              \
    for (std::uint64_t & word : words) arguments.push_back(&word);                                             \
    cuLaunchKernel(reinterpret_cast<CUfunction>(&(kernel)), 1, 1, 1, kRows, 1, 1, 0, stream, arguments.data(), \
                   nullptr);                                                                                   \
  }({__VA_ARGS__})

struct Batch {
  CUstream stream = (define_kernels(), new_stream());
  CUdeviceptr sums = new_rows(), lengths = new_rows(), means = new_rows(), out = new_rows();

  void step(FakeKernel& last = normalise) const {
    LAUNCH(divide, stream, sums, lengths, means);  // cause: divide
    LAUNCH(last, stream, means, out);
  }
  [[nodiscard]] CUgraphExec graph(FakeKernel& last = normalise) const {
    return capture(stream, [&] { step(last); });
  }

  void feed(bool has_empty_row, float sum = 6) const {
    static std::vector<std::unique_ptr<Row>> staged;
    for (const auto& [buffer, value] : {std::pair(sums, sum), {lengths, 3.0F}}) {
      staged.push_back(std::make_unique<Row>(Row{value, value, value, has_empty_row ? 0 : value}));
      cuMemcpyHtoDAsync(buffer, staged.back()->data(), sizeof(Row), stream);
    }
  }
  void print(CUdeviceptr buffer, std::size_t rows = kRows) const {
    Row row{};
    cuMemcpyDtoHAsync(row.data(), buffer, rows * sizeof(float), stream);
    cuStreamSynchronize(stream);
    std::printf("%g\n", std::fabs(row[0]));
  }
  void serve(CUgraphExec exec, int steps, int empty_step) const {
    for (int step = 1; step <= steps; ++step) {
      feed(step == empty_step, static_cast<float>(step));
      cuGraphLaunch(exec, stream);
      print(out);
    }
  }
};

void padding_for_ever(int launches) {
  const Batch batch;
  CUgraphExec exec = batch.graph(keep_first);
  batch.feed(true);
  while (launches-- > 0) cuGraphLaunch(exec, batch.stream);
  batch.print(batch.out);
  batch.print(batch.means, kRows - 1);
  print_peak_memory();
}

void queued_launches() {
  const Batch batch;
  CUgraphExec exec = batch.graph();
  CUdeviceptr kept = new_rows();
  fake_lag();
  for (int step = 1; step <= 50; ++step) {
    batch.feed(step == 17);
    cuGraphLaunch(exec, batch.stream);
    if (step == 17) cuMemcpyDtoDAsync(kept, batch.out, sizeof(Row), batch.stream);
  }
  batch.print(kept);
}

struct Division {
  Division(CUdeviceptr sums, CUdeviceptr lengths, CUdeviceptr means) : words{sums, lengths, means} {
    params.func = reinterpret_cast<CUfunction>(&divide);
    params.kernelParams = arguments.data();
  }
  [[nodiscard]] const CUDA_KERNEL_NODE_PARAMS* get() const { return &params; }

  std::array<CUdeviceptr, 3> words;
  std::array<void*, 3> arguments{words.data(), &words[1], &words[2]};
  CUDA_KERNEL_NODE_PARAMS params{};
};

// The node's old buffers are freed, which the probe must notice, as must it that the second node is turned off.
void set_node() {
  const Batch batch;
  const CUdeviceptr zeros = new_rows(), other = new_rows();
  CUgraph graph = nullptr;
  CUgraphNode node = nullptr, unused = nullptr;
  CUgraphExec exec = nullptr;
  cuGraphCreate(&graph, 0);
  cuGraphAddKernelNode(&node, graph, nullptr, 0, Division(batch.sums, batch.lengths, batch.out).get());
  cuGraphAddKernelNode(&unused, graph, nullptr, 0, Division(batch.sums, batch.lengths, other).get());
  cuGraphInstantiate(&exec, graph, 0);
  batch.serve(exec, 2, 0);
  cuGraphNodeSetEnabled(exec, unused, 0);
  cuGraphExecKernelNodeSetParams(exec, node, Division(zeros, zeros, batch.out).get());  // cause: setter
  for (const CUdeviceptr buffer : {batch.sums, batch.lengths, other}) cuMemFree(buffer);
  cuGraphLaunch(exec, batch.stream);
  batch.print(batch.out);
}

// The kernel never follows this pointer, so the program survives its release.
void free_unused_argument() {
  static FakeKernel ignore{"_Z6ignorePf", 1};
  const Batch batch;
  fake_define(&ignore, [](Words) {});
  CUgraphExec exec = capture(batch.stream, [&] { LAUNCH(ignore, batch.stream, batch.means); });
  cuGraphLaunch(exec, batch.stream);
  cuMemFree(batch.means);
  cuGraphLaunch(exec, batch.stream);
  LAUNCH(ignore, batch.stream, batch.means);
  LAUNCH(ignore, batch.stream, batch.out + 1);
  batch.print(batch.out);
}

void update_child() {
  const Batch batch;
  const auto captured = [&batch](FakeKernel& last) {
    CUgraph graph = nullptr;
    cuStreamBeginCapture(batch.stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
    batch.step(last);
    cuStreamEndCapture(batch.stream, &graph);
    return graph;
  };
  CUgraph parent = nullptr;
  CUgraphNode child = nullptr;
  CUgraphExec exec = nullptr;
  cuGraphCreate(&parent, 0);
  cuGraphAddChildGraphNode(&child, parent, nullptr, 0, captured(keep_first));
  cuGraphInstantiate(&exec, parent, 0);
  batch.serve(exec, 2, 2);
  batch.serve(exec, 1, 0);
  cuGraphExecChildGraphNodeSetParams(exec, child, captured(normalise));
  batch.serve(exec, 1, 1);
}

void fault_after_nan() {
  const Batch batch;
  batch.feed(true);
  cuGraphLaunch(capture(batch.stream, [&] { batch.step(), LAUNCH(fault_if, batch.stream, 1), batch.step(); }),
                batch.stream);
  cuStreamSynchronize(batch.stream);
  _exit(1);
}

void eager_steps() {
  const Batch batch;
  for (const bool has_empty_row : {false, true}) batch.feed(has_empty_row), batch.step(), batch.print(batch.out);
}

void threads() {
  const std::array<Batch, 3> batches;
  for (const Batch& batch : batches) batch.feed(false);
  std::vector<std::jthread> threads;
  for (const Batch& batch : batches) {
    threads.emplace_back([&batch] {
      for (int step = 0; step < 200; ++step) batch.step();
    });
  }
}

void serve(int steps, int empty_step) {
  const Batch batch;
  batch.serve(batch.graph(), steps, empty_step);
}

enum class Weighing : std::uint8_t { kEagerly, kFrozen, kRecaptured };

// Each step has its own number as a weight.
void weigh_steps(Weighing how) {
  const Batch batch;
  CUgraphExec exec = nullptr;
  for (std::uint64_t step = 1; step <= 4; ++step) {
    const auto work = [&] {
      LAUNCH(weigh, batch.stream, batch.sums, batch.out, step);  // cause: weigh
      LAUNCH(square, batch.stream, batch.out);
    };
    if (how == Weighing::kRecaptured || (how == Weighing::kFrozen && step == 1)) exec = capture(batch.stream, work);
    batch.feed(false, static_cast<float>(step + 4));
    how == Weighing::kEagerly ? work() : static_cast<void>(cuGraphLaunch(exec, batch.stream));
    batch.print(batch.out);
  }
}

}  // namespace

Stories value_stories() {
  return {{"weighing-eagerly", [] { weigh_steps(Weighing::kEagerly); }},
          {"weighing-frozen", [] { weigh_steps(Weighing::kFrozen); }},
          {"weighing-recaptured", [] { weigh_steps(Weighing::kRecaptured); }},
          {"nan-in-launch-3", [] { serve(4, 3); }},
          {"nan-in-launch-5000", [] { serve(5000, 5000); }},
          {"nan-and-killed", [] { serve(1, 1), raise(SIGKILL); }},
          {"no-nan", [] { serve(10, 0); }},
          {"some-padding", [] { padding_for_ever(2'000); }},
          {"much-padding", [] { padding_for_ever(100'000); }},
          {"nan-in-queued-launch", queued_launches},
          {"nan-after-setter", set_node},
          {"nan-in-child", update_child},
          {"nan-before-fault", fault_after_nan},
          {"unused-argument", free_unused_argument},
          {"eager-values", eager_steps},
          {"values-from-threads", threads}};
}
