#include "tests/rules/story.h"

namespace graphlint::test {

STORY("a freed buffer is reported once, with its new owner and its launches") {
  const ExecHandle exec = graph_of(step);
  const Line cause;
  free(in, {}, cause);
  allocate_at(in);
  for (int replay = 0; replay < 240; ++replay) launch(exec);
  CHECK(verdict() == "error stale-address");
  CHECK(line() == cause.number);
  CHECK(contains(text(), "launched 240 times"));
  CHECK(contains(text(), "now belongs to"));
}

STORY("a word in a struct is a warning") {
  const ExecHandle exec = graph_of(kernel("gather", {in_struct(in.part(128, 1))}));
  free(in);
  launch(exec);
  CHECK(verdict() == "warning stale-address");
}

STORY("a buffer is freed inside the capture") {
  launch(instantiate(capture([&] {
    issue(step);
    free(out);
  })));
  CHECK(verdict() == "error stale-address");
}

STORY("a child graph keeps its addresses") {
  const GraphHandle parent = create_graph();
  add(parent, {.kind = NodeKind::kChildGraph, .graphs = {capture([&] { issue(step); })}});
  const ExecHandle exec = instantiate(parent);
  free(in);
  launch(exec);
  CHECK(verdict() == "error stale-address");
}

STORY("a freed buffer is fine once the graph has been updated") {
  const ExecHandle exec = graph_of(step);
  launch(exec);
  free(in);
  update(exec, capture([&] { issue(kernel("step", {reads(allocate()), writes(out)})); }));
  launch(exec);
  CHECK(verdict().empty());
}

STORY("a disabled node is not run") {
  NodeHandle node{};
  const ExecHandle exec = instantiate(capture([&] { node = issue(step); }));
  enable(node, exec, false);
  free(in);
  launch(exec);
  CHECK(verdict().empty());
}

STORY("a cached block is stale, but a block of the graph's own pool is not") {
  const Buffer cached = block(allocate(4096).part(0, 512)), pool = allocate(4096);
  const ExecHandle exec = instantiate(capture([&] {
    const Buffer scratch = block(pool.part(0, 512), 1);
    issue(kernel("step", {reads(cached), writes(scratch)}));
    free(scratch);
  }));
  launch(exec);
  const Line cause;
  free(cached, {}, cause);
  launch(exec);
  CHECK(verdict() == "error stale-address");
  CHECK(line() == cause.number);
  CHECK(contains(text(), "launched once"));
}

STORY("a released block of another graph's pool goes stale when that pool dies") {
  const Buffer pool = allocate(4096);
  Buffer result;
  const GraphHandle producer = capture([&] { issue(memset(result = block(pool.part(0, 512), 1))); });
  const ExecHandle consumer = graph_of(copy(out, result));
  free(result);
  launch(consumer);
  destroy(producer);
  launch(consumer);
  CHECK(verdict() == "error stale-address");
  CHECK(contains(text(), "launched once"));
}

STORY("an address that is mapped again inside its reservation is fine until it is unmapped again") {
  const Buffer range = allocate(4096, MemoryKind::kReservation), mapping{range.address, 2048, MemoryKind::kMapping};
  allocate_at(mapping);
  const ExecHandle exec = graph_of(memset(mapping));
  free(mapping);
  allocate_at(mapping);
  launch(exec);
  const Line cause;
  free(mapping, {}, cause);
  launch(exec);
  CHECK(verdict() == "error stale-address");
  CHECK(line() == cause.number);
  CHECK(contains(text(), "unmapped"));
}

STORY("an end pointer is only a note") {
  const Buffer values = allocate(1024), neighbour = allocate(1024);
  const ExecHandle exec = graph_of(kernel("sum", {reads(values), reads(values.end())}));
  free(neighbour);
  launch(exec);
  CHECK(verdict() == "note stale-address");
}

STORY("a neighbour of another type is no end pointer") {
  const Buffer values = allocate(1024), neighbour = allocate(1024);
  const ExecHandle exec = graph_of(kernel("step", {reads(values), writes(neighbour)}));
  free(neighbour);
  launch(exec);
  CHECK(verdict() == "error stale-address");
}

STORY("a word between blocks binds to nothing, and marks its place as padding") {
  const Buffer segment = allocate(4096), tensor = block(segment.part(0, 512));
  const ExecHandle first = graph_of(kernel("padded", {in_struct(segment.part(2048, 1))}));
  const ExecHandle second = graph_of(kernel("padded", {in_struct(tensor)}));
  free(block(segment.part(2048, 512)));
  free(tensor);
  launch(second);
  launch(first);
  CHECK(verdict() == "note stale-address");
  CHECK(contains(text(), "padding"));
}

STORY("a node that is pointed at a new buffer before each launch, and at last at a freed one") {
  const GraphHandle graph = create_graph();
  const NodeHandle node = add(graph, step);
  add(graph, memset(out), {node});
  const ExecHandle exec = instantiate(graph);
  for (int request = 0; request < 3; ++request) {
    const Buffer batch = allocate();
    set(node, kernel("step", {reads(batch), writes(out)}), exec);
    launch(exec);
    synchronize();
    free(batch);
  }
  SUBCASE("set again") {
    set(node, step, exec);
    launch(exec);
    CHECK(verdict().empty());
  }
  SUBCASE("set and freed before the launch") {
    set(node, step, exec);
    free(in);
    launch(exec);
    CHECK(verdict() == "error stale-address");
  }
}

}  // namespace graphlint::test
