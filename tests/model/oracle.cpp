// Random programs, judged both by graphlint and by brute force over their happens-before relation.
#include <doctest/doctest.h>

#include <algorithm>
#include <bitset>
#include <random>
#include <set>

#include "tests/support/operators.h"

namespace graphlint::test {
namespace {

using Before = std::bitset<256>;  // the steps that something is ordered after
using Lines = std::set<std::uint32_t>;

struct Range {
  std::size_t buffer;  // never reused, although addresses are
  std::bitset<64> bytes;
  bool writes;
};

enum class Work : std::uint8_t { kCopies, kStridedOperators };

bool conflicts(const std::vector<Range>& ones, const std::vector<Range>& others) {
  for (const Range& one : ones) {
    for (const Range& other : others) {
      if (one.buffer == other.buffer && (one.bytes & other.bytes).any() && (one.writes || other.writes)) return true;
    }
  }
  return false;
}

Lines lines_of(Scenario& scenario, std::string_view rule) {
  Lines lines;
  for (const analyzers::Finding& finding : scenario.finish().findings) {
    if (finding.rule->id == rule) lines.insert(finding.call.location()->line);
  }
  return lines;
}

bool intersect(const Lines& ones, const Lines& others) {
  return std::ranges::any_of(ones, [&others](std::uint32_t line) { return others.contains(line); });
}

struct RandomNode {
  NodeHandle handle{};
  std::vector<Range> ranges;
  int line = 0;
  bool enabled = true;
  Before ancestors;
};

struct RandomProgram : Scenario {
  explicit RandomProgram(unsigned seed, Work work_kind = Work::kCopies) : random(seed), kind_of_work(work_kind) {
    for (int count = 0; count < 4; ++count) buffers.push_back(allocate(64));
  }

  std::size_t below(std::size_t limit) { return random() % limit; }

  Operation random_work(std::vector<Range>& ranges, std::size_t first_buffer = 0) {
    if (kind_of_work == Work::kStridedOperators) return enter_random_operator(ranges);
    const auto part = [&](bool writes, std::uint64_t size) {
      const std::size_t buffer = first_buffer + below(buffers.size() - first_buffer), begin = below(64 - size);
      ranges.push_back({buffer, ((std::uint64_t{1} << size) - 1) << begin, writes});
      return buffers[buffer].part(begin, size);
    };
    const std::uint64_t size = 1 + below(24);
    const Buffer to = part(true, size);
    return below(2) == 0 ? memset(to) : copy(to, part(false, size));
  }

  // Its strides may be zero, in any order, and may interleave.
  View random_view(std::vector<Range>& ranges, bool writes) {
    constexpr std::size_t kItem = sizeof(float), kItems = 64 / kItem;
    View view;
    std::bitset<64> bytes = (1U << kItem) - 1;
    std::size_t last = 0;
    for (std::size_t axes = 1 + below(3); axes > 0; --axes) {
      const std::size_t size = 1 + below(3), stride = below(1 + (kItems - 1 - last) / size);
      view.sizes.push_back(size);
      view.strides.push_back(stride);
      for (std::size_t step = 1; step < size; ++step, last += stride) bytes |= bytes << (stride * kItem);
    }
    const std::size_t buffer = below(buffers.size()), begin = below(kItems - last) * kItem;
    ranges.push_back({buffer, bytes << begin, writes});
    view.buffer = buffers[buffer].part(begin, (last + 1) * kItem);
    return view;
  }

  Operation enter_random_operator(std::vector<Range>& ranges) {
    const View from = random_view(ranges, false), to = random_view(ranges, true);
    framework.enter("aten::neg", {input("self", from), output("out", to)});
    return kernel("elementwise", {in_struct(to.buffer), in_struct(from.buffer)});
  }

  // Changes a node of an executable graph. The kind of node stays, as CUDA demands.
  void edit(ExecHandle exec, RandomNode& node, int line, std::size_t first_buffer = 0) {
    if (below(4) == 0) return enable(node.handle, exec, node.enabled = !node.enabled);
    const std::size_t kind = node.ranges.size();
    Operation work;
    do node.ranges.clear(), work = random_work(node.ranges, first_buffer);
    while (node.ranges.size() != kind);
    set(node.handle, work, exec, node.line = line);
  }

  std::mt19937 random;
  Work kind_of_work;
  Framework framework{*this};
  std::vector<Buffer> buffers;
};

// Streams, events and the host, with each one's knowledge kept as a plain set.
class RandomSchedule : public RandomProgram {
 public:
  // A busy program has few streams, and seldom fails to order them, so that its graphs replay often before a race.
  RandomSchedule(unsigned seed, Work work, bool is_busy) : RandomProgram(seed, work) {
    lanes_.push_back({kLegacy, false, {}});
    for (std::size_t count = 1 + below(is_busy ? 3 : 12); count > 0; --count) {
      const bool blocking = below(4) == 0;
      lanes_.push_back({new_stream(!blocking), blocking, {}});
    }
    while (is_busy && buffers.size() < 12) buffers.push_back(allocate(64));
    for (Graph& graph : graphs_) build(graph);
    for (int line = 1; line < 200; ++line) act(line, is_busy);
  }

  // Each expected pair, as the line that it blames; and those of the first step that races.
  Lines blamed, blamed_first;

 private:
  struct Lane {
    StreamHandle handle;
    bool blocking;
    Before before;
  };
  struct Graph {
    ExecHandle exec{};
    std::array<RandomNode, 2> nodes;
    Before before;
  };
  struct Step {
    int line;
    bool is_launch;
    std::vector<Range> ranges;
  };

  Lane& enter(Lane& lane) {
    for (const Lane& other : lanes_) {
      if ((lane.blocking && other.handle == kLegacy) || (lane.handle == kLegacy && other.blocking))
        lane.before |= other.before;
    }
    return lane;
  }

  void build(Graph& graph) {
    if (graph.exec != ExecHandle::kNone) destroy(graph.exec);
    graph = {};
    graph.exec = instantiate(capture([&] {
      for (RandomNode& node : graph.nodes) node.handle = issue(random_work(node.ranges));
    }));
  }

  void act(int line, bool is_busy) {
    Lane& lane = lanes_[below(lanes_.size())];
    const std::size_t choice = is_busy && below(2) == 0 ? 88 + below(12) : below(100);
    Graph& graph = graphs_.at(below(graphs_.size()));
    if (below(20) == 0) edit(graph.exec, graph.nodes.at(below(2)), line);
    if (below(100) == 0) build(graph);
    if (is_busy && choice >= 88 && below(4) != 0) {
      for (Lane& other : lanes_) order(lane, other);
    }
    if (choice < 2) {
      synchronize(lane.handle);
      host_ |= enter(lane).before;
    } else if (choice < 88) {
      order(lane, lanes_[below(lanes_.size())]);
    } else if (choice < (is_busy ? 91 : 94)) {
      Step step{line, false, {}};
      issue(random_work(step.ranges), lane.handle, line);
      run(enter(lane), step);
    } else {
      launch(graph.exec, lane.handle, line);
      enter(lane).before |= graph.before;
      Step step{line, true, {}};
      for (const RandomNode& node : graph.nodes) {
        if (node.enabled) step.ranges.insert(step.ranges.end(), node.ranges.begin(), node.ranges.end());
      }
      run(lane, step);
      graph.before = lane.before;
    }
  }

  void order(Lane& waiter, Lane& other) {
    const Before recorded = enter(other).before;
    wait(waiter.handle, other.handle);
    enter(waiter).before |= recorded;
  }

  void run(Lane& lane, const Step& step) {
    for (const Step& earlier : steps_) {
      const bool is_ordered = (lane.before | host_)[static_cast<std::size_t>(earlier.line)];
      if (is_ordered || !(earlier.is_launch || step.is_launch) || !conflicts(earlier.ranges, step.ranges)) continue;
      blamed.insert(static_cast<std::uint32_t>(earlier.is_launch ? step.line : earlier.line));
    }
    if (blamed_first.empty()) blamed_first = blamed;
    lane.before.set(static_cast<std::size_t>(step.line));
    steps_.push_back(step);
  }

  std::vector<Lane> lanes_;
  std::array<Graph, 3> graphs_;
  std::vector<Step> steps_;
  Before host_;
};

// A random graph that is launched, edited and launched again, with its order kept as the transitive closure.
class RandomGraph : public RandomProgram {
 public:
  RandomGraph(unsigned seed, Work work, int edits) : RandomProgram(seed, work), nodes_(2 + below(30)) {
    while (edits > 0 && buffers.size() < 6 * nodes_.size()) buffers.push_back(allocate(64));
    const GraphHandle graph = create_graph();
    const std::size_t density = 40 + below(60);
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      RandomNode& node = nodes_[index];
      std::vector<NodeHandle> after;
      for (std::size_t earlier = index - std::min<std::size_t>(index, 4); earlier < index; ++earlier) {
        if (below(100) >= density) continue;
        after.push_back(nodes_[earlier].handle);
        (node.ancestors |= nodes_[earlier].ancestors).set(earlier);
      }
      node.handle = add(graph, random_work(node.ranges), after, node.line = static_cast<int>(index + 1));
    }
    const ExecHandle exec = instantiate(graph);
    replay(exec);
    for (int line = 100; line < 100 + edits; ++line) {
      edit(exec, nodes_[below(nodes_.size())], line);
      if (below(2) == 0) replay(exec);
    }
  }

  Lines blamed, blamed_first;

 private:
  void replay(ExecHandle exec) {
    launch(exec);
    for (const RandomNode& node : nodes_) {
      for (std::size_t earlier = 0; &nodes_[earlier] != &node; ++earlier) {
        const RandomNode& other = nodes_[earlier];
        if (node.enabled && other.enabled && !node.ancestors[earlier] && conflicts(other.ranges, node.ranges))
          blamed.insert(static_cast<std::uint32_t>(node.line));
      }
    }
    if (blamed_first.empty()) blamed_first = blamed;
  }

  std::vector<RandomNode> nodes_;
};

// An access stands in for an equal earlier one, so a line may go unnamed, but never a program's first race.
template <class Program, class Option>
void compare_with_oracle(std::string_view rule, Work work, Option option) {
  constexpr unsigned kSeeds = 600;
  unsigned racy = 0;
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    CAPTURE(seed);
    Program program(seed, work, option);
    const Lines found = lines_of(program, rule);
    REQUIRE(std::ranges::includes(program.blamed, found));
    REQUIRE(intersect(found, program.blamed_first) == !program.blamed.empty());
    racy += found.empty() ? 0 : 1;
  }
  CHECK(racy > kSeeds / 10);
  CHECK(racy < kSeeds - kSeeds / 20);
}

}  // namespace

TEST_CASE("replay-race blames what the oracle blames") {
  for (const bool is_busy : {false, true}) compare_with_oracle<RandomSchedule>("replay-race", Work::kCopies, is_busy);
}

TEST_CASE("missing-edge agrees with the transitive closure, also as nodes are edited") {
  for (const int edits : {0, 60}) compare_with_oracle<RandomGraph>("missing-edge", Work::kCopies, edits);
}

TEST_CASE("both agree with the oracle byte for byte on operators with strided tensors") {
  for (const bool is_busy : {false, true})
    compare_with_oracle<RandomSchedule>("replay-race", Work::kStridedOperators, is_busy);
  for (const int edits : {0, 60}) compare_with_oracle<RandomGraph>("missing-edge", Work::kStridedOperators, edits);
}

TEST_CASE("stale-address names exactly the frees that a later launch suffers from") {
  std::size_t total = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    RandomProgram program(seed);
    std::vector<std::uint32_t> freed_at;  // the oldest buffer goes first, and its address comes straight back
    std::vector<std::pair<ExecHandle, RandomNode>> graphs(3);
    for (auto& [exec, node] : graphs) {
      const GraphHandle graph = program.create_graph();
      node.handle = program.add(graph, program.random_work(node.ranges));
      exec = program.instantiate(graph);
    }
    Lines blamed;
    for (int line = 1; line < 60; ++line) {
      auto& [exec, node] = graphs[program.below(graphs.size())];
      const std::size_t choice = program.below(10);
      if (choice == 0) {
        program.free(program.buffers[freed_at.size()], {}, line);
        program.buffers.push_back(program.allocate_at(program.buffers[freed_at.size()]));
        freed_at.push_back(static_cast<std::uint32_t>(line));
      } else if (choice < 4) {
        program.edit(exec, node, line, freed_at.size());
      } else if (choice < 5) {
        node.ranges.clear();
        const Operation work = program.random_work(node.ranges, freed_at.size());
        program.update(exec, program.capture([&] { program.issue(work); }));
      } else {
        program.launch(exec);
        for (const Range& range : node.ranges) {
          if (node.enabled && range.buffer < freed_at.size()) blamed.insert(freed_at[range.buffer]);
        }
      }
    }
    REQUIRE(lines_of(program, "stale-address") == blamed);
    total += blamed.size();
  }
  CHECK(total > 300);
}

}  // namespace graphlint::test
