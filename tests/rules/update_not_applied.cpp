#include "tests/rules/story.h"

namespace graphlint::test {

STORY("the graph is changed but its executable is not") {
  const GraphHandle graph = create_graph();
  const NodeHandle node = add(graph, memset(in));
  const ExecHandle exec = instantiate(graph);
  const Line cause;
  set(node, memset(out), {}, cause);
  destroy(graph);
  launch(exec);
  CHECK(verdict() == "warning update-not-applied");
  CHECK(line() == cause.number);
}

STORY("the change turns out to be for a later instantiation") {
  const GraphHandle graph = create_graph();
  const NodeHandle node = add(graph, memset(in));
  const ExecHandle exec = instantiate(graph);
  set(node, memset(out));
  launch(exec);
  launch(instantiate(graph));
  CHECK(verdict().empty());
}

STORY("the change is applied by an update, is made to both, or changes nothing") {
  const GraphHandle graph = create_graph();
  const NodeHandle node = add(graph, memset(in));
  const ExecHandle exec = instantiate(graph);
  set(node, memset(out));
  update(exec, graph);
  launch(exec);
  set(node, memset(in), exec);
  set(node, memset(in));
  launch(exec);
  update(exec, graph);
  set(node, memset(in));
  launch(exec);
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
