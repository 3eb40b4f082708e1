#include "bench/workloads.h"

#include <array>
#include <cmath>
#include <tuple>

namespace graphlint::test {
namespace {

// Each node reads the buffer that the one before it wrote.
std::vector<NodeHandle> add_layers(Scenario& s, GraphHandle graph, const std::vector<Buffer>& buffers) {
  std::vector<NodeHandle> nodes;
  for (std::size_t index = 1; index < buffers.size(); ++index) {
    const Operation layer = s.kernel("step", {reads(buffers[index - 1]), writes(buffers[index])});
    nodes.push_back(nodes.empty() ? s.add(graph, layer) : s.add(graph, layer, {nodes.back()}));
  }
  return nodes;
}

std::vector<Buffer> allocate_many(Scenario& s, std::size_t count) {
  std::vector<Buffer> buffers(count);
  for (Buffer& buffer : buffers) buffer = s.allocate();
  return buffers;
}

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

// The same, but nothing ever orders the streams, and their graphs share their weights.
void free_streams(Scenario& s, std::size_t count) {
  const Buffer weights = s.allocate();
  std::vector<std::pair<StreamHandle, ExecHandle>> lanes(count);
  for (auto& [stream, exec] : lanes) stream = s.new_stream(), exec = chain_of(s, 2, weights, s.allocate());
  for (int round = 0; round < 500; ++round) {
    for (const auto& [stream, exec] : lanes) s.launch(exec, stream);
  }
}

// A stencil: each node waits for its three neighbours of the step before, and reads what they wrote.
void lattice(Scenario& s, std::size_t nodes) {
  constexpr std::size_t kWidth = 100;
  const std::array tiles{allocate_many(s, kWidth), allocate_many(s, kWidth)};
  const GraphHandle graph = s.create_graph();
  std::vector<NodeHandle> before, now;
  for (std::size_t step = 0; step < nodes / kWidth; ++step, before = std::exchange(now, {})) {
    const std::vector<Buffer>&from = tiles.at(step % 2), &to = tiles.at(1 - step % 2);
    for (std::size_t at = 0; at < kWidth; ++at) {
      const std::size_t left = (at + kWidth - 1) % kWidth, right = (at + 1) % kWidth;
      now.push_back(s.add(graph,
                          s.kernel("blur", {reads(from[left]), reads(from[at]), reads(from[right]), writes(to[at])}),
                          step == 0 ? before : std::vector{before[left], before[at], before[right]}));
    }
  }
  s.launch(s.instantiate(graph));
}

// A graph of 1,000 buffers replays while a loader's stream, which nothing waits for, fills another.
void overlapped(Scenario& s, std::size_t events) {
  const GraphHandle graph = s.create_graph();
  add_layers(s, graph, allocate_many(s, 1000));
  const ExecHandle exec = s.instantiate(graph);
  const StreamHandle loader = s.new_stream();
  const Operation load = memset(s.allocate());
  for (std::size_t step = 0; step < events / 2; ++step) s.issue(load, loader), s.launch(exec);
}

// Before each launch, the first node is pointed at the next of a ring of inputs. Nodes and launches grow together.
void updates(Scenario& s, std::size_t nodes) {
  const std::vector<Buffer> buffers = allocate_many(s, nodes + 1), inputs = allocate_many(s, 8);
  const GraphHandle graph = s.create_graph();
  const NodeHandle first = add_layers(s, graph, buffers).front();
  s.add(graph, memset(s.allocate()));
  const ExecHandle exec = s.instantiate(graph);
  for (std::size_t step = 0; step < 10 * nodes; ++step) {
    s.set(first, s.kernel("step", {reads(inputs[step % inputs.size()]), writes(buffers[1])}), exec);
    s.launch(exec);
  }
}

// Each request has its own thread, stream, buffers and graph, and leaves nothing behind.
void requests(Scenario& s, std::size_t count) {
  const Buffer weights = s.allocate();
  for (std::uint32_t request = 0; request < count; ++request) {
    s.switch_thread(request + 2);
    s.stream = s.new_stream();
    const Buffer out = s.allocate();
    const ExecHandle exec = s.graph_of(s.kernel("step", {reads(weights), writes(out)}));
    for (int step = 0; step < 3; ++step) s.launch(exec);
    s.synchronize(s.stream);
    s.issue(memset(out), StreamHandle::kPerThread);
    s.synchronize(StreamHandle::kPerThread);
    s.destroy(exec);
    s.free(out);
    s.write(events::StreamDestroyed{s.stream});
    s.write(events::ThreadEnded{events::ThreadId{request + 2}});
  }
}

// Batch-size buckets in one private pool: they share their scratch space, and each keeps its own result.
void pool(Scenario& s, std::size_t count) {
  const Buffer segment = s.allocate((count + 1) * 512), weights = s.allocate(), answer = s.allocate();
  std::vector<std::pair<ExecHandle, Buffer>> buckets(count);
  for (std::size_t index = 0; index < count; ++index) {
    auto& [exec, result] = buckets[index];
    exec = s.instantiate(s.capture([&, &result = result] {
      const Buffer scratch = s.block(segment.part(0, 512), 1);
      result = s.block(segment.part((index + 1) * 512, 256), 1);
      s.issue(s.kernel("step", {reads(weights), writes(scratch)}));
      s.issue(s.kernel("step", {reads(scratch), writes(result)}));
      s.free(scratch);
    }));
  }
  for (std::size_t step = 0; step < 100 * count; ++step) {
    const auto& [exec, result] = buckets[step * 7 % count];
    s.launch(exec);
    s.issue(copy(answer, result));
  }
}

// Every graph has lost its buffers, each by another line, and is launched again and again.
void findings(Scenario& s, std::size_t count) {
  std::vector<ExecHandle> all(count);
  for (std::size_t index = 0; index < count; ++index) {
    const Buffer in = s.allocate();
    all[index] = chain_of(s, 20, in, s.allocate());
    s.free(in, {}, static_cast<int>(1000 + index));
  }
  for (std::size_t launch = 0; launch < 20 * count; ++launch) s.launch(all[launch % count]);
}

// Steps of 1,000 operators on eight rows. A graph rounds otherwise, so that no two results are equal bit for bit.
void decode_steps(Tensors& gpu, std::size_t operators) {
  constexpr std::size_t kLayers = 500;
  const View in = gpu.make({8, 4}), weight = gpu.given({1, 4}, 0);
  const auto mix = [rounding = gpu.has_graphs ? 1.000001F : 1.F](float self, float other) {
    return std::sqrt(self * other) * rounding;
  };
  std::vector<View> results;
  const auto step = gpu.graphed([&] {
    for (std::size_t layer = 0; layer < kLayers; ++layer) {
      gpu.framework.enter_module("Model", "layers." + std::to_string(layer));
      results.push_back(gpu.map("aten::mm", layer == 0 ? in : results.back(), weight, mix));
      results.push_back(gpu.map("aten::mul", results.back(), in, mix));
    }
    gpu.framework.enter_module("", "");
  });
  for (unsigned number = 0; number < operators / (2 * kLayers); ++number) {
    gpu.upload(in, sample(32, number + 1));
    step();
    gpu.download(results.back());
    for (; !gpu.has_graphs && !results.empty(); results.pop_back()) gpu.release(results.back());
  }
}

constexpr std::array<Workload, 14> kWorkloads{{{"events", steady_loop, 100'000'000},
                                               {"overlapped", overlapped, 10'000'000},
                                               {"chain", chain, 100'000},
                                               {"wide", wide, 100'000},
                                               {"lattice", lattice, 100'000},
                                               {"updates", updates, 100'000},
                                               {"graphs", graphs, 5'000},
                                               {"pool", pool, 5'000},
                                               {"findings", findings, 5'000},
                                               {"requests", requests, 1'000'000},
                                               {"allocations", allocations, 1'000'000},
                                               {"streams", streams, 1'000},
                                               {"free-streams", free_streams, 1'000},
                                               {"against", nullptr, 10'000'000, decode_steps}}};

}  // namespace

std::span<const Workload> all_workloads() { return kWorkloads; }

}  // namespace graphlint::test
