#include "tests/rules/measured.h"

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

STORY("a refused free in a capture does not take back the free before it") {
  const ExecHandle exec = graph_of(step);
  free(in);
  begin_capture();
  fail({.role = CallRole::kRelease, .result = Result::kInvalidValue, .stream = stream});
  end_capture();
  launch(exec);
  CHECK(contains(verdict(), "error stale-address"));
}

STORY("a refused free or unmap leaves the memory, whatever other threads log meanwhile") {
  const Buffer range = allocate(4096, MemoryKind::kReservation);
  const Buffer mapped = allocate_at({range.address, range.size, MemoryKind::kMapping});
  const ExecHandle exec = graph_of(kernel("step", {reads(mapped), writes(out)}));
  for (const Buffer buffer : {mapped, out}) {
    free(buffer);
    switch_thread(2);
    launch(exec);
    switch_thread(1);
    refuse(CallRole::kRelease);
  }
  launch(exec);
  CHECK(verdict().empty());
}

STORY("imported memory goes with its last close") {
  const Buffer shared = allocate(1000, MemoryKind::kImported);
  allocate_at(shared);
  const ExecHandle exec = graph_of(memset(shared));
  free(shared);
  launch(exec);
  const Line last_close;
  free(shared, {}, last_close);
  launch(exec);
  CHECK(verdict() == "error stale-address");
  CHECK(line() == last_close.number);
}

STORY("a node that the device can change may have another buffer by now") {
  const GraphHandle graph = capture([&] { write(events::NodeMadeUpdatable{issue(step)}); });
  const ExecHandle exec = instantiate(graph);
  free(in);
  launch(exec);
  CHECK(verdict() == "note stale-address");
  CHECK(contains(*totals_of(finish()).blind_spots.begin(), "from the device"));
}

STORY("a release that makes an instantiation fail is the cause of that failure") {
  const GraphHandle graph = capture([&] { issue(memset(in)); });
  free(in);
  fail({.role = CallRole::kInstantiate, .result = Result::kInvalidValue, .graph = graph});
  launch({});
  CHECK(verdict() == "error stale-address");
  CHECK(verdict_without("stale-address") == "error invalid-handle");
}

STORY("a capture's temporaries in a pool that eager work uses are one finding, at the capture") {
  const Buffer segment = allocate(4096);
  const Line began;
  const GraphHandle graph = capture(
      [&] {
        for (const int line : {1, 2}) {
          const Buffer temporary = block(segment.part(1024 * line, 512), 0, line);
          issue(memset(temporary));
          free(temporary, {}, line);
        }
      },
      began);
  launch(instantiate(graph));
  CHECK(verdict() == "error stale-address");
  CHECK(line() == began.number);
  CHECK(all_findings().size() == 2);
}

STORY("a pool that a capture has used does not keep what eager work took from it") {
  const Buffer segment = allocate(4096), input = block(segment.part(0, 512), 7);
  const ExecHandle exec = instantiate(capture([&] {
    issue(kernel("step", {reads(input), writes(block(segment.part(1024, 512), 7))}));
  }));
  free(input);
  launch(exec);
  CHECK(verdict() == "error stale-address");
}

STORY("a temporary in a pool of its own is safe, but for as long as eager work has its place") {
  const Buffer place = allocate(4096).part(0, 512);
  const ExecHandle exec = instantiate(capture([&] {
    const Buffer temporary = block(place, 7);
    issue(memset(temporary));
    free(temporary);
  }));
  const Buffer bystander = block(place, 7);
  SUBCASE("it has gone again") {
    free(bystander);
    launch(exec);
    CHECK(verdict().empty());
  }
  SUBCASE("it is still there") {
    launch(exec);
    CHECK(verdict() == "error stale-address");
  }
}

STORY("a buffer that has to grow is not to be copied into") {
  const ExecHandle exec = graph_of(step);
  allocate(4000);
  free(in);
  launch(exec);
  CHECK(contains(text(), "at its largest size"));
}

STORY("each buffer and kernel at one line is a finding of its own, and they are shown as one") {
  const Buffer other = allocate();
  const ExecHandle first = graph_of(step), second = graph_of(kernel("other", {reads(other)}));
  for (const Buffer buffer : {in, other}) free(buffer);
  launch(first);
  launch(second);
  CHECK(all_findings().size() == 2);
  CHECK(verdict() == "error stale-address");
  CHECK(contains(text(), "also here: frees"));
}

STORY("a freed weight is named, with its type, its operator and its layer") {
  const View weight{allocate(64 * 128 * 4), {64, 128}};
  framework.name(weight, "layers.7.down.weight");
  framework.enter_module("Model", "layers.7.down");
  const ExecHandle exec = instantiate(capture([&] {
    framework.run("aten::mm", {input("self", {in}), input("mat2", weight)});
  }));
  free(weight.buffer);
  launch(exec);
  CHECK(verdict() == "error stale-address");
  CHECK(contains(text(), "layers.7.down.weight (float32[64, 128])"));
  CHECK(contains(text(), "aten::mm in layers.7.down reads it as `mat2: float32[64, 128]`"));
}

STORY("an old address in a struct is no use if the operator does not have that tensor") {
  const Buffer segment = allocate(4096), old = block(segment.part(0, 512));
  const auto verdict_in = [&](const std::string& op) {
    const ExecHandle exec = instantiate(capture([&] {
      framework.enter(op, {output("self", {out})});
      issue(kernel("elementwise", {in_struct(out), in_struct(old)}));
      framework.leave();
    }));
    free(old);
    launch(exec);
    return verdict();
  };
  SUBCASE("PyTorch's own") { CHECK(verdict_in("aten::relu_").empty()); }
  SUBCASE("an extension's, which may keep tensors") { CHECK(contains(verdict_in("mine::relu_"), "stale-address")); }
}

STORY("an operator's tensors are used by a kernel that reads a table which the operator uploaded") {
  const Buffer segment = allocate(4096), staging = allocate(512, MemoryKind::kPinned);
  const auto verdict_after_copy_from = [&](Buffer source) {
    const ExecHandle exec = instantiate(capture([&] {
      framework.enter("aten::split_with_sizes_copy", {output("out", {out})});
      const Buffer temporary = block(segment.part(0, 512));
      issue(copy(temporary, source));
      issue(kernel("split", {writes(temporary)}));
      framework.leave();
    }));
    free(out);
    launch(exec);
    return verdict();
  };
  SUBCASE("from the host") { CHECK(verdict_after_copy_from(staging) == "error stale-address"); }
  SUBCASE("from the device") { CHECK(verdict_after_copy_from(in).empty()); }
}

STORY("a buffer that begins where another ends is a real use if something says so") {
  const Buffer left = allocate(512), right = allocate_at({left.end().address, 512});
  const auto verdict_of = [&](const std::function<void()>& work) {
    const ExecHandle exec = instantiate(capture(work));
    free(right);
    launch(exec);
    return verdict();
  };
  const auto sum = [&] { issue(kernel("sum", {reads(left), reads(right)})); };
  SUBCASE("an operator") {
    CHECK(verdict_of([&] {
            framework.run("aten::add", {input("self", {left}), input("other", {right})});
          }) == "error stale-address");
  }
  SUBCASE("a compiler") {
    CHECK(verdict_of([&] {
            issue(plain_kernel("add", {left.address, right.address},
                               {{"left", "*fp32", Direction::kRead}, {"right", "*fp32", Direction::kRead}}));
          }) == "error stale-address");
  }
  SUBCASE("it was filled for no other reader") {
    issue(memset(right));
    CHECK(verdict_of(sum) == "warning stale-address");
  }
  SUBCASE("it was filled for another reader") {
    issue(memset(right));
    issue(copy(out, right));
    CHECK(verdict_of(sum) == "note stale-address");
  }
  SUBCASE("nothing does") { CHECK(verdict_of(sum) == "note stale-address"); }
}

namespace {

// A kernel that finds `array` through a table.
struct PointerTable : MeasuredStory {
  PointerTable() { publish(); }

  void publish() { issue(copy(table, staging)); }
  void follow(const std::vector<Measured>& ranges) {
    Footprint footprint = touching(node, ranges);
    footprint.addresses = {{table.address, array.address}};
    replay(exec, {footprint});
    synchronize();
  }
  void follow() { follow({read_of(table), read_of(array)}); }

  Buffer table = allocate(8), staging = allocate(8);
  ExecHandle exec = graph_with(kernel("indirect", {writes(table)}));
};

}  // namespace

#define POINTER_TABLE(title) TEST_CASE_FIXTURE(PointerTable, title)

POINTER_TABLE("a pointer in device memory that is followed after its buffer was freed is an error at the free") {
  SUBCASE("that had been followed before") { follow(); }
  SUBCASE("before the first launch") {}
  const Line cause;
  free(array, {}, cause);
  SUBCASE("nothing is there now") {}
  SUBCASE("another buffer is") { allocate_at(array); }
  follow();
  CHECK(verdict() == "error stale-address");
  CHECK(line() == cause.number);
  CHECK(contains(text(), "loads that address from 8 bytes"));
}

POINTER_TABLE("a pointer in device memory is fine if it was stored again, or is only loaded") {
  follow();
  free(array);
  SUBCASE("stored again") {
    allocate_at(array);
    publish();
    follow();
  }
  SUBCASE("stored by the launch") {
    allocate_at(array);
    follow({write_to(table), read_of(table), read_of(array)});
  }
  SUBCASE("perhaps stored by a launch that was not measured") {
    allocate_at(array);
    launch(exec);
    follow();
  }
  SUBCASE("only loaded") { follow({read_of(table)}); }
  CHECK(verdict().empty());
}

POINTER_TABLE("a launch that faults after loading the address of unmapped memory points at the free") {
  free(array);
  launch(exec);
  write(events::FootprintsSeen{
      exec, {{.node = node, .is_cut = true, .addresses = {{table.address, array.address}}}}, true});
  fail({.role = CallRole::kSynchronize, .result = Result::kIllegalAddress});
  CHECK(verdict() == "warning stale-address");
}

}  // namespace graphlint::test
