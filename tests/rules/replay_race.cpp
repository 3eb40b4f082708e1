#include "tests/rules/story.h"

namespace graphlint::test {

STORY("an input is written on a stream that the launch does not wait for") {
  const ExecHandle exec = graph_of(step);
  const Line cause;
  issue(memset(in), new_stream(), cause);
  launch(exec);
  CHECK(verdict() == "warning replay-race");
  CHECK(line() == cause.number);
}

STORY("an output is read too early") {
  launch(graph_of(memset(out)));
  const Line cause;
  issue(copy(in, out), new_stream(), cause);
  CHECK(verdict() == "error replay-race");
  CHECK(line() == cause.number);
}

STORY("the later of two launches is blamed, and two possible writers are only a note") {
  const ExecHandle first = graph_of(step), second = graph_of(step);
  launch(first);
  const Line cause;
  launch(second, new_stream(), cause);
  CHECK(verdict() == "note replay-race");
  CHECK(line() == cause.number);
}

STORY("a synchronous copy from pageable memory may still be in flight") {
  const ExecHandle exec = graph_of(step);
  copy_synchronously(in, host());
  launch(exec);
  CHECK(verdict() == "warning replay-race");
}

STORY("one from pinned memory has arrived") {
  const ExecHandle exec = graph_of(step);
  copy_synchronously(in, allocate(1000, MemoryKind::kPinned));
  launch(exec);
  CHECK(verdict().empty());
}

STORY("events, the host and the legacy stream all give order") {
  const ExecHandle exec = graph_of(step);
  const StreamHandle loader = new_stream(), blocking = new_stream(false);
  issue(memset(in), loader);
  wait(stream, loader);
  launch(exec);
  synchronize(stream);
  issue(memset(in), kLegacy);
  launch(exec, blocking);
  launch(exec, stream);
  CHECK(verdict().empty());
}

STORY("too many unfinished accesses are named as a blind spot") {
  const ExecHandle exec = graph_of(kernel("peek", {reads(in)}));
  const StreamHandle loader = new_stream();
  for (std::uint64_t offset = 0; offset < 100; ++offset) issue(memset(in.part(offset, 1)), loader);
  launch(exec);
  CHECK(contains(*finish().processes.front().blind_spots.begin(), "unfinished accesses"));
}

STORY("a launch keeps the buffer that it had when its node is set, and a failed launch gets none") {
  const Buffer spare = allocate();
  const GraphHandle graph = create_graph();
  const NodeHandle node = add(graph, memset(in));
  const ExecHandle exec = instantiate(graph);
  launch(exec);
  set(node, memset(spare), exec);
  write(events::GraphLaunched{call("cuGraphLaunch", {}), exec, stream});
  fail({.role = CallRole::kLaunchGraph, .result = Result::kInvalidValue, .exec = exec});
  const StreamHandle side = new_stream();
  SUBCASE("the old buffer") {
    issue(memset(in), side);
    CHECK(verdict() == "error graph-call-failed, error replay-race");
  }
  SUBCASE("the new buffer") {
    issue(memset(spare), side);
    CHECK(verdict() == "error graph-call-failed");
  }
}

STORY("a thread's work goes on after the thread has ended") {
  const ExecHandle exec = graph_of(memset(in));
  switch_thread(2);
  issue(memset(in), StreamHandle::kPerThread);
  write(events::ThreadEnded{events::ThreadId{2}});
  switch_thread(3);
  launch(exec, StreamHandle::kPerThread);
  CHECK(verdict() == "error replay-race");
}

STORY("a block that is released under a launch races with its next owner") {
  const Buffer segment = allocate(4096), input = block(segment.part(0, 2048));
  const StreamHandle side = new_stream();
  launch(graph_of(kernel("step", {reads(input), writes(out)})), side);
  free(input);
  const Operation fill = kernel("fill", {writes(block(segment.part(1024, 512)))});
  SUBCASE("on another stream") {
    issue(fill);
    CHECK(verdict() == "warning replay-race");
    CHECK(contains(text(), "handed out again"));
  }
  SUBCASE("but not behind it") {
    wait(stream, side);
    issue(fill);
    CHECK(verdict().empty());
  }
}

STORY("a launch races with eager work on the block that its own took the place of") {
  const Buffer place = allocate(4096).part(0, 512), old = block(place);
  issue(memset(old), new_stream());
  free(old);
  launch(graph_of(memset(block(place))));
  CHECK(verdict() == "error replay-race");
}

STORY("two mappings of one physical allocation are the same bytes") {
  const auto map = [&](std::uint64_t offset) {
    const Buffer range = allocate(4096, MemoryKind::kReservation);
    write(events::Allocated{.kind = MemoryKind::kMapping,
                            .address = range.address,
                            .size = range.size,
                            .physical = events::PhysicalId{1},
                            .physical_offset = offset});
    return range;
  };
  const Buffer view = map(0), alias = map(2048);
  launch(graph_of(memset(alias.part(0, 64))));
  SUBCASE("where they overlap") {
    issue(memset(view.part(2048, 64)), new_stream());
    CHECK(verdict() == "error replay-race");
  }
  SUBCASE("and only there") {
    issue(memset(view.part(0, 2048)), new_stream());
    CHECK(verdict().empty());
  }
}

STORY("a host node can tell the program about the nodes before it, and no others") {
  const Buffer late = allocate();
  launch(instantiate(capture([&] {
    issue(memset(out));
    issue({.kind = NodeKind::kHost});
    issue(memset(late));
  })));
  SUBCASE("before") {
    issue(copy(in, out), new_stream());
    CHECK(verdict() == "note replay-race");
  }
  SUBCASE("after") {
    issue(copy(in, late), new_stream());
    CHECK(verdict() == "error replay-race");
  }
}

STORY("another process can pass on only the order that was shared with it") {
  const StreamHandle side = new_stream();
  const auto ours = new_handle<EventHandle>(), theirs = new_handle<EventHandle>();
  for (const EventHandle event : {ours, theirs}) write(events::EventShared{event});
  const ExecHandle exec = graph_of(memset(out));
  const auto verdict_if = [&](bool is_shared_after) {
    if (!is_shared_after) record(stream, ours);
    launch(exec);
    if (is_shared_after) record(stream, ours);
    wait(side, theirs);
    issue(copy(in, out), side);
    return verdict();
  };
  SUBCASE("after the launch") { CHECK(verdict_if(true).empty()); }
  SUBCASE("before it") { CHECK(verdict_if(false) == "error replay-race"); }
}

}  // namespace graphlint::test
