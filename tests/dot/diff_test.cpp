#include "analyzers/compare/diff.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "dot/draw_diff.h"
#include "tests/dump/dump_writer.h"
#include "tests/support/files.h"

namespace graphlint::test {
namespace {

using analyzers::GraphDiff;

struct Compared {
  Compared(const DumpWriter& before, const DumpWriter& after)
      : first(before.check()),
        second(after.check()),
        diff(analyzers::diff_graphs(first.graphs[0].graph, second.graphs[0].graph)) {}

  analyzers::Analysis first, second;
  GraphDiff diff;
};

DumpWriter chain_of(const std::vector<std::string>& names) {
  DumpWriter dump;
  dump.chain(names);
  return dump;
}

std::string changes_in(const GraphDiff& diff) {
  std::string text;
  for (const auto& node : diff.nodes) {
    for (const auto& change : node.changes)
      text += fmt::format("{}: {} -> {};", change.what, change.before, change.after);
  }
  return text;
}

// One launch of step(float const*, float, Options), as one run of a program would record it.
struct Run {
  struct Arguments {
    std::uint64_t data = 0;
    float rate = 0;
    std::uint32_t gap = 0;
    std::uint64_t options = 0, padding = 0;
  };

  Run(const Arguments& arguments, std::uint32_t allocation_line) {
    frame.file = "serve.cu";
    frame.line = allocation_line;
    frame.owner = model::Frame::Owner::kUser;
    auto buffer = std::make_shared<model::Allocation>();
    buffer->begin = arguments.data;
    buffer->size = 4096;
    buffer->made.stack = &stack;
    auto action = std::make_shared<model::Action>(model::Action{.kind = model::NodeKind::kKernel, .kernel = &kernel});
    action->arguments.assign(reinterpret_cast<const char*>(&arguments), sizeof arguments);
    action->uses.push_back(
        {{{arguments.data, 1}, model::Access::kRead, model::Certainty::kDeclared, model::Extent::kUnknown}, buffer});
    graph->info = std::make_shared<model::GraphInfo>();
    graph->nodes.push_back({.id = model::NodeId{1}, .action = action});
  }

  model::Kernel kernel = model::make_kernel({.name = "_Z4stepPKff7Options", .parameters = {{0, 8}, {8, 4}, {16, 16}}});
  model::Frame frame;
  model::Stack stack{{&frame}};
  std::shared_ptr<model::Graph> graph = std::make_shared<model::Graph>();
};

TEST_CASE("addresses and padding are not differences, but scalars and allocation sites are") {
  const Run first({0x7f0000001000, 0.5F, 1, 2, 3}, 31), moved({0x7e0000002000, 0.5F, 9, 2, 7}, 31);
  const Run changed({0x7f0000001000, 0.25F, 1, 2, 3}, 90);
  CHECK(analyzers::diff_graphs(first.graph, moved.graph).is_empty());
  CHECK(changes_in(analyzers::diff_graphs(first.graph, moved.graph, analyzers::StructBytes::kCompare)) ==
        "argument 3, byte 8: 0x3 -> 0x7;");
  const GraphDiff diff = analyzers::diff_graphs(first.graph, changed.graph);
  CHECK(changes_in(diff) ==
        "argument 1: 4 KiB allocated at serve.cu:31 -> 4 KiB allocated at serve.cu:90;argument 2: 0.5 -> 0.25;");
  CHECK(diff.update_obstacles.empty());
}

TEST_CASE("nodes inserted into and removed from repeated layers are the only differences") {
  std::vector<std::string> names = layers(5000, 10);
  names.insert(names.begin() + 4000, "k3");
  names.erase(names.begin() + 1005);
  const Compared compared(chain_of(layers(5000, 10)), chain_of(names));
  CHECK(summary_of(compared.diff) == "1 node added, 1 node removed, 3 edges added, 3 edges removed");

  const dot::Scene scene = dot::scene_of(compared.diff, "title");
  const dot::Diagram diagram = dot::compose({&scene, 1}, {});
  CHECK(diagram.boxes.size() < 30);
  CHECK(std::ranges::count(diagram.links, dot::LinkLook::kRemoved, &dot::Link::look) == 3);
}

TEST_CASE("a changed kernel or launch shape can be updated") {
  DumpWriter after;
  after.kernel("c", {after.kernel("x", {after.kernel("a")})}, "2,32,0");
  const Compared compared(chain_of({"a", "b", "c"}), after);
  CHECK(changes_in(compared.diff) == "kernel: b -> x;launch shape: <<<1, 32>>> -> <<<2, 32>>>;");
  CHECK(compared.diff.edges.empty());
  CHECK(compared.diff.update_obstacles.empty());
}

TEST_CASE("branches recorded in another order are equal") {
  DumpWriter before, after;
  const int left = before.chain({"a", "b"}), right = before.chain({"c"});
  before.kernel("join", {left, right});
  const int new_right = after.chain({"c"}), new_left = after.chain({"a", "b"});
  SUBCASE("and can be updated if the join lists them alike") {
    after.kernel("join", {new_left, new_right});
    const Compared compared(before, after);
    CHECK(compared.diff.is_empty());
    CHECK(compared.diff.update_obstacles.empty());
  }
  SUBCASE("but an update goes by the order of dependencies") {
    after.kernel("join", {new_right, new_left});
    const Compared compared(before, after);
    CHECK(compared.diff.is_empty());
    CHECK(contains(compared.diff.update_obstacles.at(0), "the topology changed"));
  }
}

TEST_CASE("what an update refuses is named") {
  DumpWriter before, after;
  before.memset(0x1000, {before.kernel("a")}, 64, 4);
  std::string expected;
  SUBCASE("another number of nodes") {
    after.kernel("a");
    expected = "the topology changed: the graph goes from 2 nodes to 1";
  }
  SUBCASE("a lost edge") {
    after.kernel("a");
    after.memset(0x1000, {}, 64, 4);
    expected = "the topology changed: the graph goes from 1 exit node to 2";
  }
  SUBCASE("another type") {
    after.chain({"a", "b"});
    expected = "node #1 changes its type from memset to kernel";
  }
  SUBCASE("a 2D memset of another size") {
    after.memset(0x1000, {after.kernel("a")}, 64, 8);
    expected = "node #1 is a 2D memset, of which only the address and the value may change";
  }
  CHECK(Compared(before, after).diff.update_obstacles.at(0) == expected);
}

TEST_CASE("graphs with nothing in common are still compared") {
  std::vector<std::string> others = layers(3000, 3000);
  for (std::string& name : others) name += "x";
  others.emplace_back("last");
  CHECK(summary_of(Compared(chain_of(layers(3000, 3000)), chain_of(others)).diff) ==
        "1 node added, 3000 nodes changed, 1 edge added");
}

TEST_CASE("the one pointer that changed is found among hundreds in a struct") {
  const model::Kernel kernel = model::make_kernel({.name = "table", .parameters = {{0, 4096}}});
  auto buffer = std::make_shared<model::Allocation>();
  buffer->size = 4096;
  const auto node_with = [&](std::uint32_t moved) {
    auto action = std::make_shared<model::Action>(model::Action{.kind = model::NodeKind::kKernel, .kernel = &kernel});
    action->arguments.resize(4096);
    for (std::uint32_t offset = 0; offset < 4096; offset += 16) {
      action->uses.push_back({{{offset == moved ? 8U : 0U, 1}}, buffer});
      action->uses.back().offset = offset;
    }
    return model::Node{.action = action};
  };
  const auto changes = analyzers::changes_between(node_with(1), node_with(2064), {});
  REQUIRE(changes.size() == 1);
  CHECK(changes[0].what == "argument 1, byte 2064");
}

}  // namespace
}  // namespace graphlint::test
