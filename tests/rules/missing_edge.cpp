#include "tests/rules/story.h"

namespace graphlint::test {

STORY("two exact ranges are an error") {
  const GraphHandle graph = create_graph();
  add(graph, memset(in));
  const Line cause;
  add(graph, copy(out, in.part(999, 1)), {}, cause);
  launch(instantiate(graph));
  CHECK(verdict() == "error missing-edge");
  CHECK(line() == cause.number);
}

STORY("a kernel and an exact range are a warning") {
  const GraphHandle graph = create_graph();
  add(graph, step);
  const Line cause;
  add(graph, copy(allocate(), out), {}, cause);
  launch(instantiate(graph));
  CHECK(verdict() == "warning missing-edge");
  CHECK(line() == cause.number);
}

STORY("a writer that was added before its readers has one fault for each edge that it lacks") {
  const GraphHandle graph = create_graph();
  add(graph, memset(in));
  const NodeHandle first = add(graph, copy(allocate(), in));
  std::size_t faults = 0;
  SUBCASE("readers beside each other") {
    add(graph, copy(allocate(), in));
    faults = 2;
  }
  SUBCASE("readers in a row") {
    add(graph, copy(allocate(), in), {first});
    faults = 1;
  }
  launch(instantiate(graph));
  CHECK(all_findings().size() == faults);
}

STORY("a writer that was added after its readers has a fault for each, shown as one at its line") {
  const GraphHandle graph = create_graph();
  const NodeHandle first = add(graph, copy(allocate(), in));
  SUBCASE("readers beside each other") { add(graph, copy(allocate(), in)); }
  SUBCASE("readers in a row") { add(graph, copy(allocate(), in), {first}); }
  add(graph, memset(in));
  launch(instantiate(graph));
  CHECK(all_findings().size() == 2);
  CHECK(verdict() == "error missing-edge");
}

STORY("two kernels are a note") {
  const GraphHandle graph = create_graph();
  add(graph, step);
  const Line cause;
  add(graph, step, {}, cause);
  launch(instantiate(graph));
  CHECK(verdict() == "note missing-edge");
  CHECK(line() == cause.number);
}

STORY("readers, disjoint columns and ordered nodes are fine") {
  const GraphHandle graph = create_graph();
  add(graph, copy(allocate(), in));
  add(graph, copy(allocate(), in));
  const NodeHandle left = add(graph, memset(out.part(0, 50), 10, 100)),
                   right = add(graph, memset(out.part(50, 50), 10, 100));
  add(graph, step, {left, right});
  launch(instantiate(graph));
  CHECK(verdict().empty());
}

STORY("the bodies of one conditional node exclude each other") {
  const GraphHandle graph = create_graph();
  const std::vector bodies{new_handle<GraphHandle>(), new_handle<GraphHandle>()};
  add(graph, {.kind = NodeKind::kConditional, .graphs = bodies});
  for (const GraphHandle body : bodies) add(body, memset(out));
  add(graph, memset(in));
  launch(instantiate(graph));
  CHECK(verdict().empty());
}

STORY("two kernels that use one address for two allocations are not sharing it on purpose") {
  const Buffer place = allocate(4096).part(0, 512);
  const StreamHandle side = new_stream();
  launch(instantiate(capture([&] {
    const Buffer first = block(place, 7);
    issue(kernel("fill", {writes(first)}));
    wait(side, stream);
    issue(kernel("use", {reads(first)}), side);
    free(first);
    issue(kernel("fill", {writes(block(place, 7))}));
    wait(stream, side);
  })));
  CHECK(verdict() == "warning missing-edge");
  CHECK(finish().findings.at(0).formerly.level == analyzers::Level::kNote);
}

STORY("a stale address in a graph does not hide its missing edge") {
  const GraphHandle graph = create_graph();
  add(graph, memset(in));
  add(graph, memset(out));
  add(graph, memset(out));
  const ExecHandle exec = instantiate(graph);
  free(in);
  launch(exec);
  CHECK(verdict() == "error stale-address, error missing-edge");
}

STORY("a kernel of unknown extent is a note beside a memset elsewhere in its buffer, in either order") {
  const GraphHandle graph = create_graph();
  const Operation clear = memset(out.part(512, 64));
  const auto verdict_of = [&] { return launch(instantiate(graph)), verdict(); };
  SUBCASE("the memset first") { add(graph, clear), add(graph, step); }
  SUBCASE("the kernel first") { add(graph, step), add(graph, clear); }
  SUBCASE("beside one of a chain") { add(graph, step), add(graph, memset(out.part(600, 8)), {add(graph, clear)}); }
  CHECK(verdict_of().starts_with("note missing-edge"));
}

STORY("operators on parallel branches need an edge if their tensors share a byte") {
  const StreamHandle side = new_stream();
  const auto verdict_with = [&](const std::string& op, const Operand& operand) {
    launch(instantiate(capture([&] {
      wait(side, stream);
      framework.run("aten::fill_", {output("self", {in.part(0, 400)})});
      framework.run(op, {operand}, side);
      wait(stream, side);
    })));
    return verdict();
  };
  SUBCASE("one byte") { CHECK(verdict_with("aten::sum", input("self", {in.part(396, 8)})) == "error missing-edge"); }
  SUBCASE("none") { CHECK(verdict_with("aten::sum", input("self", {in.part(400, 8)})).empty()); }
  SUBCASE("a gather") { CHECK(verdict_with("aten::gather", input("self", {in})) == "note missing-edge"); }
}

}  // namespace graphlint::test
