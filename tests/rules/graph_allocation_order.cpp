#include "tests/rules/story.h"

namespace graphlint::test {

STORY("a node does not wait for the allocation node") {
  Buffer made;
  const GraphHandle graph = create_graph();
  add(graph, allocation(made));
  const Line cause;
  add(graph, memset(made), {}, cause);
  launch(instantiate(graph));
  CHECK(verdict() == "error graph-allocation-order");
  CHECK(line() == cause.number);
}

STORY("the free does not wait for a use") {
  Buffer made;
  const GraphHandle graph = create_graph();
  const NodeHandle alloc = add(graph, allocation(made));
  add(graph, memset(made), {alloc});
  const Line cause;
  add(graph, freeing(made), {alloc}, cause);
  launch(instantiate(graph));
  CHECK(verdict() == "error graph-allocation-order");
  CHECK(line() == cause.number);
}

STORY("the memory is used before the graph has run") {
  Buffer made;
  graph_of(allocation(made));
  issue(memset(made));
  CHECK(verdict() == "error graph-allocation-order");
  CHECK(contains(text(), "before the graph has run"));
}

STORY("another graph uses it on a stream that does not wait") {
  Buffer made;
  launch(instantiate(capture([&] {
    issue(allocation(made));
    issue(memset(made));
  })));
  launch(graph_of(copy(out, made)), new_stream());
  CHECK(verdict() == "error graph-allocation-order");
}

STORY("ordered uses inside and outside the graph are fine") {
  Buffer made;
  const GraphHandle graph = create_graph();
  const NodeHandle alloc = add(graph, allocation(made));
  add(graph, memset(made), {alloc});
  launch(instantiate(graph));
  issue(copy(out, made));
  free(made, stream);
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
