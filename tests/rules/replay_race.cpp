#include "tests/rules/measured.h"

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

STORY("two operators race if their tensors share a byte, and the finding has their names") {
  const Buffer rows = allocate(8 * 1024);
  framework.enter_module("Net", "layers.3.norm");
  const ExecHandle exec = instantiate(capture([&] {
    framework.run("aten::mul", {input("self", {rows.part(0, 4096), {4, 256}}), output("out", {out})});
  }));
  framework.enter_module("", "");
  launch(exec);
  SUBCASE("a row in the middle") {
    const Line cause;
    framework.run("aten::zero_", {output("self", {rows.part(2048, 1024)})}, new_stream(), cause);
    CHECK(verdict() == "error replay-race");
    CHECK(line() == cause.number);
    CHECK(contains(text(), "aten::zero_ races"));
    CHECK(contains(text(), "aten::mul in layers.3.norm in graph 1 reads it as `self: float32[4, 256]`"));
  }
  SUBCASE("a row that the graph does not read") {
    framework.run("aten::zero_", {output("self", {rows.part(4096, 1024)})}, new_stream());
    CHECK(verdict().empty());
  }
  SUBCASE("another reader") {
    framework.run("aten::sum", {input("self", {rows})}, new_stream());
    CHECK(verdict().empty());
  }
  SUBCASE("a writer whose rows depend on data") {
    framework.run("aten::index_put_", {output("self", {rows}), input("indices", {in})}, new_stream());
    CHECK(verdict() == "note replay-race");
  }
  SUBCASE("a kernel that only says which byte it points at") {
    issue(kernel("scale", {writes(rows.part(2048, 4))}), new_stream());
    CHECK(verdict() == "warning replay-race");
  }
  SUBCASE("such a kernel at an offset that the graph does not read") {
    issue(kernel("scale", {writes(rows.part(6000, 4))}), new_stream());
    CHECK(verdict() == "note replay-race");
  }
}

STORY("interleaved columns do not race") {
  const auto column = [this](std::uint64_t index) { return View{in.part(4 * index, 900), {25}, {10}}; };
  launch(instantiate(capture([&] { framework.run("aten::zero_", {output("self", column(0))}); })));
  framework.run("aten::zero_", {output("self", column(1))}, new_stream());
  CHECK(verdict().empty());
}

STORY("batch norm writes its statistics while it trains, although its schema does not say so") {
  const auto verdict_if = [this](double training) {
    launch(instantiate(capture([&] {
      framework.enter("aten::native_batch_norm", {input("running_mean", {in})}, {{"training", training}});
      issue(kernel("collect", {in_struct(in)}));
      framework.leave();
    })));
    issue(copy(out, in), new_stream());
    return verdict();
  };
  SUBCASE("training") { CHECK(verdict_if(1) == "error replay-race"); }
  SUBCASE("evaluating") { CHECK(verdict_if(0).empty()); }
}

STORY("a compiler's declaration decides whether a kernel with no signature races") {
  const auto verdict_if = [this](Direction direction) {
    const ExecHandle exec = graph_of(copy(out, in));
    issue(plain_kernel("fill", {in.address}, {{"values", "*fp32", direction}}), new_stream());
    launch(exec);
    return verdict();
  };
  SUBCASE("it stores") { CHECK(verdict_if(Direction::kWrite) == "warning replay-race"); }
  SUBCASE("it loads") { CHECK(verdict_if(Direction::kRead).empty()); }
  SUBCASE("it does neither") { CHECK(verdict_if(Direction::kUnused).empty()); }
  SUBCASE("nothing is known") { CHECK(verdict_if(Direction::kUnknown) == "note replay-race"); }
}

MEASURED_STORY("eager work whose measured bytes overlap a launch's is an error at its line, before or after") {
  const ExecHandle exec = graph_with(anywhere);
  const StreamHandle other = new_stream();
  synchronize();
  const Line cause;
  const auto eager = [&] { run(anywhere, touching({}, {write_to(array.part(96, 8))}), other, cause); };
  const auto launch_it = [&] { replay(exec, {touching(node, {read_of(array.part(100, 100))})}); };
  SUBCASE("before") { eager(), launch_it(); }
  SUBCASE("after") { launch_it(), eager(); }
  CHECK(verdict() == "error replay-race");
  CHECK(line() == cause.number);
  CHECK(contains(text(), "bytes 100 to 103"));
}

MEASURED_STORY("a copy into the middle of what a launch was measured to read is an error") {
  const Buffer source = allocate();
  const ExecHandle exec = graph_with(kernel("use", {reads(array)}));
  replay(exec, {touching(node, {read_of(array.part(400, 200))})});
  std::uint64_t offset = 0;
  SUBCASE("there") { offset = 500; }
  SUBCASE("beside it") { offset = 600; }
  issue(copy(array.part(offset, 100), source.part(0, 100)), new_stream());
  CHECK(verdict() == (offset == 500 ? "error replay-race" : ""));
}

MEASURED_STORY("measured work that is ordered, apart or atomic does not race") {
  const ExecHandle exec = graph_with(kernel("shard", {writes(array.part(500, 500))}));
  const StreamHandle other = new_stream();
  replay(exec, {touching(node, {atomic_on(array.part(500, 500))})});
  Measured eager = write_to(array);
  SUBCASE("an event") { wait(other, stream); }
  SUBCASE("a synchronisation") { synchronize(stream); }
  SUBCASE("apart") { eager = write_to(array.part(0, 500)); }
  SUBCASE("atomic") { eager = atomic_on(array); }
  run(anywhere, touching({}, {eager}), other);
  CHECK(verdict().empty());
}

MEASURED_STORY("a note about a race stays unless both sides were measured whole") {
  const ExecHandle exec = graph_with(kernel("shard", {writes(array.part(500, 500))}));
  const Footprint eager = touching({}, {write_to(array.part(0, 500))});
  SUBCASE("tensor copies") {
    replay(exec, {touching(node, {write_to(array.part(500, 8))}, kCopiesTensors)});
    run(anywhere, eager, new_stream());
  }
  SUBCASE("an eager kernel that was not measured") {
    replay(exec, {touching(node, {write_to(array.part(500, 8))})});
    issue(anywhere, new_stream());
  }
  CHECK(verdict() == "note replay-race");
}

MEASURED_STORY("a launch that polls an eager kernel's flag races with nothing before that") {
  const Buffer flag = allocate(4);
  const ExecHandle exec = graph_with(kernel("await", {in_struct(flag), in_struct(array.part(8, 8))}));
  const StreamHandle other = new_stream();
  run(anywhere, touching({}, {write_to(array)}), other);
  run(kernel("raise", {writes(flag.part(1, 1))}), touching({}, {write_to(flag)}), other);
  replay(exec, {touching(node, {read_of(flag), read_of(array)}, kPolls)});
  CHECK(!contains(verdict(), "error"));
  CHECK(!contains(verdict(), "warning"));
}

MEASURED_STORY("two launches race for memory that only a table leads to") {
  const Buffer table = allocate(8);
  const Operation indirect = kernel("indirect", {reads(table)});
  for (const StreamHandle lane : {new_stream(), new_stream()}) {
    const ExecHandle exec = graph_with(indirect);
    replay(exec, {touching(node, {read_of(table), write_to(array)})}, lane);
  }
  CHECK(verdict() == "error replay-race");
}

MEASURED_STORY("two launches race for a variable that no call allocated") {
  for (const StreamHandle lane : {new_stream(), new_stream()}) {
    const ExecHandle exec = graph_with(kernel("scratch", {}));
    replay(exec, {touching(node, {write_to({0x7e0000001000, 64})})}, lane);
  }
  CHECK(verdict() == "error replay-race");
  CHECK(contains(text(), "64 bytes"));
}

MEASURED_STORY("a warning about one pointer is a note once the bytes behind it were measured apart") {
  const ExecHandle exec = graph_with(kernel("use", {reads(array)}));
  replay(exec, {touching(node, {read_of(array.part(0, 100))})});
  run(anywhere, touching({}, {write_to(array.part(100, 100))}), new_stream());
  CHECK(verdict() == "note replay-race");
}

MEASURED_STORY("a stale address explains the race with its new owner") {
  const ExecHandle exec = graph_with(anywhere);
  free(array);
  issue(memset(allocate_at(array)), new_stream());
  replay(exec, {touching(node, {write_to(array)})});
  CHECK(verdict() == "error stale-address");
}

}  // namespace graphlint::test
