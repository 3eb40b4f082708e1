#include "tests/rules/measured.h"

namespace graphlint::test {
namespace {

// Three blocks in a row, and free space after them.
struct Neighbours : MeasuredStory {
  std::string verdict_on(const Footprint& footprint, const std::vector<Argument>& arguments = {}) {
    const ExecHandle exec =
        graph_with(kernel("store", arguments.empty() ? std::vector{writes(own)} : arguments), cause);
    Footprint measured = footprint;
    measured.node = node;
    replay(exec, {measured});
    return verdict();
  }
  std::string verdict_on(const std::vector<Measured>& ranges, const std::vector<Argument>& arguments = {}) {
    return verdict_on(touching({}, ranges), arguments);
  }

  Buffer segment = allocate(8192);
  Buffer before = block(segment.part(0, 1024)), own = block(segment.part(1024, 1024)),
         after = block(segment.part(2048, 1024));
  Line cause{9200};
};

}  // namespace

#define NEIGHBOURS(title) TEST_CASE_FIXTURE(Neighbours, title)

NEIGHBOURS("a write that goes on into the next block is an error at the kernel's line") {
  CHECK(verdict_on({write_to(own.part(0, 1024 + 96))}) == "error buffer-overrun");
  CHECK(line() == cause.number);
  CHECK(contains(text(), "writes 96 bytes past the end of"));
  CHECK(contains(text(), "those bytes belong to 1 KiB"));
}

NEIGHBOURS("so is one before the start, by rows, or into free space") {
  SUBCASE("before") { CHECK(verdict_on({write_to(before.part(1020, 8))}) == "error buffer-overrun"); }
  SUBCASE("rows") { CHECK(verdict_on({repeated(write_to(own.part(8, 16)), 5, 256)}) == "error buffer-overrun"); }
  SUBCASE("free space") {
    CHECK(verdict_on({write_to(after.part(0, 1028))}, {writes(after)}) == "error buffer-overrun");
    CHECK(contains(text(), "free space"));
  }
}

NEIGHBOURS("a write that runs into the kernel's own input is an overrun, unless it may write that too") {
  const Measured both = write_to(own.part(0, 1100));
  SUBCASE("const") { CHECK(verdict_on({both}, {writes(own), reads(after)}) == "error buffer-overrun"); }
  SUBCASE("not const") { CHECK(verdict_on({both}, {writes(own), writes(after)}).empty()); }
}

NEIGHBOURS("a read past the end, or a jump to another block, is a warning") {
  SUBCASE("a read") { CHECK(verdict_on({read_of(own.part(0, 1028))}) == "warning buffer-overrun"); }
  SUBCASE("a jump") {
    CHECK(verdict_on({write_to(own.part(0, 64)), write_to(after.part(512, 64))}) == "warning buffer-overrun");
  }
  SUBCASE("only a jump") { CHECK(verdict_on({write_to(after.part(512, 64))}) == "warning buffer-overrun"); }
}

NEIGHBOURS("a block whose address the kernel loaded is its own") {
  Footprint footprint = touching({}, {read_of(own.part(0, 2048))});
  SUBCASE("seen") { footprint.addresses = {{own.address, after.address + 16}}; }
  SUBCASE("perhaps among those that were left out") { footprint.is_cut = true; }
  CHECK(verdict_on(footprint).empty());
}

NEIGHBOURS("all of a block, and any part of an arena without blocks, is no overrun") {
  SUBCASE("a block") { CHECK(verdict_on({write_to(own)}, {writes(own.part(512, 8))}).empty()); }
  SUBCASE("an arena") { CHECK(verdict_on({write_to(array)}, {writes(array.part(512, 8))}).empty()); }
}

NEIGHBOURS("an overrun explains the race that it causes") {
  const GraphHandle graph = create_graph();
  const NodeHandle careless = add(graph, kernel("store", {writes(own)})),
                   victim = add(graph, kernel("use", {reads(after)}));
  replay(instantiate(graph), {touching(careless, {write_to(own.part(0, 1100))}), touching(victim, {read_of(after)})});
  CHECK(verdict() == "error buffer-overrun");
  CHECK(verdict_without("buffer-overrun") == "error missing-edge");
}

NEIGHBOURS("a dangling pointer whose block has been divided is no overrun as well") {
  issue(copy(own.part(0, 8), array.part(0, 8)));
  const ExecHandle exec = graph_with(kernel("indirect", {reads(own)}));
  free(after);
  block(after.part(0, 512));
  block(after.part(512, 512));
  Footprint footprint = touching(node, {read_of(own.part(0, 8)), read_of(after)});
  footprint.addresses = {{own.address, after.address}};
  replay(exec, {footprint});
  CHECK(verdict() == "error stale-address");
}

}  // namespace graphlint::test
