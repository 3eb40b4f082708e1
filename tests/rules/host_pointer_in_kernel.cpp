#include "tests/rules/story.h"

namespace graphlint::test {

STORY("a kernel is given heap memory, and the fault that follows is explained") {
  const Line cause;
  launch(graph_of(kernel("step", {reads(host())}), cause));
  fail({.role = CallRole::kSynchronize, .result = Result::kIllegalAddress});
  CHECK(verdict() == "error host-pointer-in-kernel");
  CHECK(line() == cause.number);
}

STORY("pinned memory, managed memory and words in structs are fine") {
  launch(graph_of(kernel("step", {reads(allocate(1000, MemoryKind::kPinned)),
                                  writes(allocate(1000, MemoryKind::kManaged)), in_struct(host())})));
  CHECK(verdict().empty());
}

STORY("a device with pageable access can follow it") {
  Scenario coherent(nullptr, true);
  coherent.launch(coherent.graph_of(coherent.kernel("step", {reads(coherent.host())})));
  CHECK(coherent.verdict().empty());
}

STORY("a node that is given a host pointer between two launches") {
  const GraphHandle graph = create_graph();
  const NodeHandle node = add(graph, step);
  const ExecHandle exec = instantiate(graph);
  launch(exec);
  set(node, kernel("step", {reads(host()), writes(out)}), exec);
  launch(exec);
  CHECK(verdict() == "error host-pointer-in-kernel");
}

STORY("a reference may be to an empty functor, unless the launch faults") {
  launch(graph_of(kernel("apply", {writes(out), by_reference(host())})));
  SUBCASE("it runs") { CHECK(verdict().empty()); }
  SUBCASE("it faults") {
    fail({.role = CallRole::kSynchronize, .result = Result::kIllegalAddress});
    CHECK(verdict() == "error host-pointer-in-kernel");
  }
}

STORY("a copy node that names a kernel is still a copy") {
  Operation damaged = copy({0x1000, 8}, {0x2000, 8});
  damaged.kernel = step.kernel;
  launch(graph_of(damaged));
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
