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

}  // namespace graphlint::test
