#include "tests/rules/story.h"

namespace graphlint::test {
namespace {

struct Feeding : Story {
  ExecHandle graph_after(const Operation& first, const Operation& second) {
    return instantiate(capture([&] { issue(first), issue(second); }));
  }
  ExecHandle uploading_graph() { return graph_after(copy(in, staging), step); }

  // What the recorder logs when it finds other bytes there.
  void overwrite(Buffer buffer, ExecHandle exec = {}, std::uint64_t words = 0) {
    write(events::PinnedMemoryChanged{exec, buffer.address, words});
  }

  Buffer staging = allocate(1000, MemoryKind::kPinned), flag = allocate(4, MemoryKind::kPinned);
  Line cause{9000};
};

#define FEEDING(title) TEST_CASE_FIXTURE(Feeding, title)

}  // namespace

FEEDING("pinned memory changes under the launch that uploads it") {
  ExecHandle exec{};
  SUBCASE("alone") { exec = uploading_graph(); }
  SUBCASE("with results that go to other pinned memory") {
    exec = graph_after(copy(in, staging), copy(flag, out.part(0, 4)));
  }
  SUBCASE("with results that go to the other half") {
    exec = graph_after(copy(in.part(0, 500), staging.part(0, 500)), copy(staging.part(500, 500), out.part(0, 500)));
  }
  SUBCASE("after a download into it that has finished") {
    exec = uploading_graph();
    issue(copy(staging, out));
    synchronize();
  }
  launch(exec, {}, cause);
  synchronize(new_stream());
  overwrite(staging, exec);
  REQUIRE(verdict() == "error host-race");
  CHECK(line() == cause.number);
  CHECK(contains(text(), "pinned memory that graph 1 was still to read"));
}

FEEDING("pinned memory changes under the upload that feeds a graph") {
  const ExecHandle exec = graph_of(step);
  SUBCASE("directly") { issue(copy(in, staging), {}, cause); }
  SUBCASE("through a temporary") {
    launch(exec);
    const Buffer temporary = allocate();
    issue(copy(temporary, staging), {}, cause);
    issue(copy(in, temporary));
  }
  SUBCASE("among many others") {
    const Buffer others = allocate(1000, MemoryKind::kPinned);
    for (std::uint64_t offset = 0; offset < 1000; ++offset) {
      issue(copy(out.part(offset, 1), others.part(offset, 1)));
      if (offset == 940) issue(copy(in, staging), {}, cause);
    }
  }
  launch(exec);
  overwrite(staging);
  REQUIRE(verdict() == "error host-race");
  CHECK(line() == cause.number);
  CHECK(contains(text(), "uploads 1000 bytes for graph 1"));
}

FEEDING("any wait for the reader makes the change safe") {
  const ExecHandle exec = uploading_graph();
  launch(exec);
  SUBCASE("for its stream") { synchronize(stream); }
  SUBCASE("for an event") { write(events::Synchronized{.event = record(stream)}); }
  SUBCASE("by a copy to pageable memory") { issue(copy({0x5500, 4}, out.part(0, 4))); }
  overwrite(staging, exec);
  CHECK(verdict().empty());
}

FEEDING("a wait for the upload is enough, while the launch that it feeds goes on") {
  const ExecHandle exec = graph_of(step);
  issue(copy(in, staging));
  const EventHandle uploaded = record(stream);
  launch(exec);
  write(events::Synchronized{.event = uploaded});
  overwrite(staging);
  CHECK(verdict().empty());
}

FEEDING("an upload that feeds no graph is not this tool's business") {
  launch(graph_of(step));
  issue(copy(allocate(), staging));
  overwrite(staging);
  CHECK(verdict().empty());
}

FEEDING("a change that the GPU could have made is quiet") {
  ExecHandle exec = uploading_graph();
  SUBCASE("before the launch") { issue(copy(staging, out)), launch(exec); }
  SUBCASE("after it") { launch(exec), issue(copy(staging, out)); }
  SUBCASE("in it") { launch(exec = graph_after(copy(in, staging), copy(staging, out))); }
  SUBCASE("with a kernel") { issue(kernel("plan", {writes(staging)})), launch(exec); }
  SUBCASE("and has been waited for") {
    issue(copy(staging, out));
    const EventHandle filled = record(stream);
    launch(exec);
    write(events::Synchronized{.event = filled});
  }
  overwrite(staging, exec);
  CHECK(verdict().empty());
}

FEEDING("work that can arrange the change with the CPU makes it quiet") {
  const Operation host_function{.kind = NodeKind::kHost}, upload = copy(in, staging);
  ExecHandle exec = uploading_graph();
  SUBCASE("a host node that fills it") { launch(exec = graph_after(host_function, upload)); }
  SUBCASE("a host function that does") { issue(host_function), launch(exec); }
  SUBCASE("a kernel that polls") { launch(exec = graph_after(kernel("gate", {{flag.address, "PVKi"}}), upload)); }
  SUBCASE("a kernel that tells") { launch(exec), issue(kernel("tell", {writes(flag)})); }
  SUBCASE("a wait on a value") { issue({.kind = NodeKind::kMemoryOperations}), launch(exec); }
  overwrite(staging, exec);
  CHECK(verdict().empty());
}

FEEDING("a host function that is long over excuses nothing") {
  const ExecHandle exec = uploading_graph();
  issue({.kind = NodeKind::kHost});
  launch(exec), synchronize();
  launch(exec), overwrite(staging, exec);
  CHECK(verdict() == "error host-race");
}

FEEDING("another process may fill registered memory in the order of a shared event") {
  staging = allocate(1000, MemoryKind::kRegistered);
  const ExecHandle exec = uploading_graph();
  const auto filled = new_handle<EventHandle>();
  write(events::EventShared{filled});
  wait(stream, filled);
  launch(exec), overwrite(staging, exec);
  CHECK(verdict().empty());
}

FEEDING("a kernel reads parameters in place, which change under each launch") {
  const ExecHandle exec = graph_of(kernel("scale", {reads(staging), writes(out)}));
  for (int number = 0; number < 2; ++number) launch(exec, {}, cause), overwrite(staging, exec, 0b10);
  REQUIRE(verdict() == "warning host-race");
  CHECK(line() == cause.number);
}

FEEDING("a kernel's ring of parameters, and its flag, are quiet") {
  const ExecHandle ring = graph_of(kernel("scale", {reads(staging), writes(out)}));
  const ExecHandle gate = graph_of(kernel("gate", {{flag.address, "PVKi"}}));
  for (unsigned number = 0; number < 8; ++number) launch(ring), overwrite(staging, ring, 1U << (number % 2));
  for (unsigned number = 0; number < 8; ++number) launch(ring), launch(ring), overwrite(staging, ring, 4);
  for (unsigned number = 0; number < 8; ++number) launch(gate), overwrite(flag, gate, 1);
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
