// Random programs, judged both by graphlint and by brute force over their happens-before relation.
#include <doctest/doctest.h>

#include <algorithm>
#include <bitset>
#include <random>
#include <set>

#include "tests/support/scenario.h"

namespace graphlint::test {
namespace {

using Before = std::bitset<256>;  // the steps that something is ordered after
using Lines = std::set<std::uint32_t>;

struct Range {
  std::size_t buffer;  // never reused, although addresses are
  std::uint64_t begin, end;
  bool writes;
};

bool conflicts(const std::vector<Range>& ones, const std::vector<Range>& others) {
  for (const Range& one : ones) {
    for (const Range& other : others) {
      if (one.buffer == other.buffer && one.begin < other.end && other.begin < one.end && (one.writes || other.writes))
        return true;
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

struct RandomProgram : Scenario {
  explicit RandomProgram(unsigned seed) : random(seed) {
    for (int count = 0; count < 4; ++count) buffers.push_back(allocate(64));
  }

  std::size_t below(std::size_t limit) { return random() % limit; }

  Operation random_work(std::vector<Range>& ranges, std::size_t first_buffer = 0) {
    const auto part = [&](bool writes, std::uint64_t size) {
      const Range& range =
          ranges.emplace_back(Range{first_buffer + below(buffers.size() - first_buffer), below(64 - size), 0, writes});
      ranges.back().end = range.begin + size;
      return buffers[range.buffer].part(range.begin, size);
    };
    const std::uint64_t size = 1 + below(24);
    const Buffer to = part(true, size);
    return below(2) == 0 ? memset(to) : copy(to, part(false, size));
  }

  std::mt19937 random;
  std::vector<Buffer> buffers;
};

// Streams, events and the host, with each one's knowledge kept as a plain set.
class RandomSchedule : public RandomProgram {
 public:
  explicit RandomSchedule(unsigned seed) : RandomProgram(seed) {
    lanes_.push_back({kLegacy, false, {}});
    for (std::size_t count = 1 + below(12); count > 0; --count) {
      const bool blocking = below(4) == 0;
      lanes_.push_back({new_stream(!blocking), blocking, {}});
    }
    for (Graph& graph : graphs_) graph.exec = graph_of(random_work(graph.ranges));
    for (int line = 1; line < 200; ++line) act(line);
  }

  // Each expected pair, as the line that it blames.
  Lines blamed;

 private:
  struct Lane {
    StreamHandle handle;
    bool blocking;
    Before before;
  };
  struct Graph {
    ExecHandle exec{};
    std::vector<Range> ranges;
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

  void act(int line) {
    Lane& lane = lanes_[below(lanes_.size())];
    const std::size_t choice = below(100);
    if (choice < 2) {
      synchronize(lane.handle);
      host_ |= enter(lane).before;
    } else if (choice < 88) {
      Lane& other = lanes_[below(lanes_.size())];
      const Before recorded = enter(other).before;
      wait(lane.handle, other.handle);
      enter(lane).before |= recorded;
    } else if (choice < 94) {
      Step step{line, false, {}};
      issue(random_work(step.ranges), lane.handle, line);
      run(enter(lane), step);
    } else {
      Graph& graph = graphs_.at(below(graphs_.size()));
      launch(graph.exec, lane.handle, line);
      enter(lane).before |= graph.before;
      run(lane, {line, true, graph.ranges});
      graph.before = lane.before;
    }
  }

  void run(Lane& lane, const Step& step) {
    for (const Step& earlier : steps_) {
      const bool is_ordered = (lane.before | host_)[static_cast<std::size_t>(earlier.line)];
      if (is_ordered || !(earlier.is_launch || step.is_launch) || !conflicts(earlier.ranges, step.ranges)) continue;
      blamed.insert(static_cast<std::uint32_t>(earlier.is_launch ? step.line : earlier.line));
    }
    lane.before.set(static_cast<std::size_t>(step.line));
    steps_.push_back(step);
  }

  std::vector<Lane> lanes_;
  std::array<Graph, 3> graphs_;
  std::vector<Step> steps_;
  Before host_;
};

}  // namespace

TEST_CASE("replay-race blames what the oracle blames") {
  int racy = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    RandomSchedule program(seed);
    const Lines found = lines_of(program, "replay-race");
    // An access stands in for an equal earlier one, so a line may go unnamed, but never a whole program.
    REQUIRE(std::ranges::includes(program.blamed, found));
    REQUIRE(found.empty() == program.blamed.empty());
    racy += found.empty() ? 0 : 1;
  }
  CHECK(racy > 100);
  CHECK(racy < 500);
}

TEST_CASE("missing-edge agrees with the transitive closure") {
  int racy = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    CAPTURE(seed);
    RandomProgram program(seed);
    const GraphHandle graph = program.create_graph();
    const std::size_t count = 2 + program.below(30), density = 40 + program.below(60);
    std::vector<NodeHandle> nodes;
    std::vector<Before> ancestors(count);
    std::vector<std::vector<Range>> ranges(count);
    Lines blamed;
    for (std::size_t index = 0; index < count; ++index) {
      const Operation work = program.random_work(ranges[index]);
      std::vector<NodeHandle> after;
      for (std::size_t earlier = 0; earlier < index; ++earlier) {
        if (index - earlier > 4 || program.below(100) >= density) continue;
        after.push_back(nodes[earlier]);
        (ancestors[index] |= ancestors[earlier]).set(earlier);
      }
      for (std::size_t earlier = 0; earlier < index; ++earlier) {
        if (!ancestors[index][earlier] && conflicts(ranges[earlier], ranges[index]))
          blamed.insert(static_cast<std::uint32_t>(index + 1));
      }
      nodes.push_back(program.add(graph, work, after, static_cast<int>(index + 1)));
    }
    program.launch(program.instantiate(graph));
    const Lines found = lines_of(program, "missing-edge");
    REQUIRE(std::ranges::includes(blamed, found));
    REQUIRE(found.empty() == blamed.empty());
    racy += found.empty() ? 0 : 1;
  }
  CHECK(racy > 100);
  CHECK(racy < 500);
}

TEST_CASE("stale-address names exactly the frees that a later launch suffers from") {
  std::size_t total = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    RandomProgram program(seed);
    std::vector<std::uint32_t> freed_at;  // the oldest buffer goes first, and its address comes straight back
    std::vector<std::pair<ExecHandle, std::vector<Range>>> graphs(3);
    for (auto& [exec, ranges] : graphs) exec = program.graph_of(program.random_work(ranges));
    Lines blamed;
    for (int line = 1; line < 60; ++line) {
      auto& [exec, ranges] = graphs[program.below(graphs.size())];
      const std::size_t choice = program.below(10);
      if (choice == 0) {
        program.free(program.buffers[freed_at.size()], {}, line);
        program.buffers.push_back(program.allocate_at(program.buffers[freed_at.size()]));
        freed_at.push_back(static_cast<std::uint32_t>(line));
      } else if (choice < 5) {
        ranges.clear();
        const Operation work = program.random_work(ranges, freed_at.size());
        program.update(exec, program.capture([&] { program.issue(work); }));
      } else {
        program.launch(exec);
        for (const Range& range : ranges) {
          if (range.buffer < freed_at.size()) blamed.insert(freed_at[range.buffer]);
        }
      }
    }
    REQUIRE(lines_of(program, "stale-address") == blamed);
    total += blamed.size();
  }
  CHECK(total > 300);
}

}  // namespace graphlint::test
