#include "tests/rules/measured.h"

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

STORY("a writer that was added before its readers has one fault for each edge that it lacks") {
  const GraphHandle graph = create_graph();
  add(graph, memset(in));
  const NodeHandle first = add(graph, copy(allocate(), in));
  std::size_t faults = 0;
  SUBCASE("readers beside each other") {
    add(graph, copy(allocate(), in));
    faults = 2;
  }
  SUBCASE("readers in a row") {
    add(graph, copy(allocate(), in), {first});
    faults = 1;
  }
  launch(instantiate(graph));
  CHECK(all_findings().size() == faults);
}

STORY("a writer that was added after its readers has a fault for each, shown as one at its line") {
  const GraphHandle graph = create_graph();
  const NodeHandle first = add(graph, copy(allocate(), in));
  SUBCASE("readers beside each other") { add(graph, copy(allocate(), in)); }
  SUBCASE("readers in a row") { add(graph, copy(allocate(), in), {first}); }
  add(graph, memset(in));
  launch(instantiate(graph));
  CHECK(all_findings().size() == 2);
  CHECK(verdict() == "error missing-edge");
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

STORY("two kernels that use one address for two allocations are not sharing it on purpose") {
  const Buffer place = allocate(4096).part(0, 512);
  const StreamHandle side = new_stream();
  launch(instantiate(capture([&] {
    const Buffer first = block(place, 7);
    issue(kernel("fill", {writes(first)}));
    wait(side, stream);
    issue(kernel("use", {reads(first)}), side);
    free(first);
    issue(kernel("fill", {writes(block(place, 7))}));
    wait(stream, side);
  })));
  CHECK(verdict() == "warning missing-edge");
  CHECK(finish().findings.at(0).formerly.level == analyzers::Level::kNote);
}

STORY("a stale address in a graph does not hide its missing edge") {
  const GraphHandle graph = create_graph();
  add(graph, memset(in));
  add(graph, memset(out));
  add(graph, memset(out));
  const ExecHandle exec = instantiate(graph);
  free(in);
  launch(exec);
  CHECK(verdict() == "error stale-address, error missing-edge");
}

STORY("a kernel of unknown extent is a note beside a memset elsewhere in its buffer, in either order") {
  const GraphHandle graph = create_graph();
  const Operation clear = memset(out.part(512, 64));
  const auto verdict_of = [&] { return launch(instantiate(graph)), verdict(); };
  SUBCASE("the memset first") { add(graph, clear), add(graph, step); }
  SUBCASE("the kernel first") { add(graph, step), add(graph, clear); }
  SUBCASE("beside one of a chain") { add(graph, step), add(graph, memset(out.part(600, 8)), {add(graph, clear)}); }
  CHECK(verdict_of().starts_with("note missing-edge"));
}

STORY("operators on parallel branches need an edge if their tensors share a byte") {
  const StreamHandle side = new_stream();
  const auto verdict_with = [&](const std::string& op, const Operand& operand) {
    launch(instantiate(capture([&] {
      wait(side, stream);
      framework.run("aten::fill_", {output("self", {in.part(0, 400)})});
      framework.run(op, {operand}, side);
      wait(stream, side);
    })));
    return verdict();
  };
  SUBCASE("one byte") { CHECK(verdict_with("aten::sum", input("self", {in.part(396, 8)})) == "error missing-edge"); }
  SUBCASE("none") { CHECK(verdict_with("aten::sum", input("self", {in.part(400, 8)})).empty()); }
  SUBCASE("a gather") { CHECK(verdict_with("aten::gather", input("self", {in})) == "note missing-edge"); }
}

namespace {

struct TwoMeasuredNodes : MeasuredStory {
  std::string verdict_on(const std::vector<Measured>& firsts, const std::vector<Measured>& seconds,
                         events::CodeTraits code = {}) {
    replay(instantiate(graph), {touching(first, firsts), touching(second, seconds, code)});
    return verdict();
  }

  GraphHandle graph = create_graph();
  NodeHandle first = add(graph, anywhere);
  NodeHandle second = add(graph, anywhere, {}, Line(9100));
};

}  // namespace

#define TWO_NODES(title) TEST_CASE_FIXTURE(TwoMeasuredNodes, title)

STORY("a note about two kernels names the probe that would settle it") {
  const GraphHandle graph = create_graph();
  add(graph, step);
  add(graph, step);
  launch(instantiate(graph));
  CHECK(contains(text(), "--probe footprints"));
}

TWO_NODES("measured bytes that overlap are one error, however many launches show it") {
  const ExecHandle exec = instantiate(graph);
  for (int launch = 0; launch < 3; ++launch)
    replay(exec, {touching(first, {write_to(array.part(0, 501))}), touching(second, {read_of(array.part(500, 100))})});
  CHECK(verdict() == "error missing-edge");
  CHECK(line() == 9100);
  CHECK(contains(text(), "launch 1: both touch bytes 500 to 500"));
  CHECK(finish().findings.at(0).occurrences == 1);
}

TWO_NODES("the note goes where the two were measured apart") {
  SUBCASE("side by side") {
    CHECK(verdict_on({write_to(array.part(0, 500))}, {write_to(array.part(500, 500))}).empty());
  }
  SUBCASE("interleaved") {
    CHECK(verdict_on({repeated(write_to(array.part(0, 4)), 100, 8)}, {repeated(write_to(array.part(4, 4)), 100, 8)})
              .empty());
  }
  SUBCASE("both read") { CHECK(verdict_on({read_of(array)}, {read_of(array)}).empty()); }
  SUBCASE("both atomic") { CHECK(verdict_on({atomic_on(array)}, {atomic_on(array)}).empty()); }
}

TWO_NODES("one launch with an overlap outweighs those without") {
  const ExecHandle exec = instantiate(graph);
  for (const std::uint64_t offset : {500, 0, 500})
    replay(exec, {touching(first, {write_to(array.part(0, 8))}), touching(second, {write_to(array.part(offset, 8))})});
  CHECK(verdict() == "error missing-edge");
}

TWO_NODES("an atomic races with a plain access") {
  SUBCASE("a read") {
    CHECK(verdict_on({read_of(array.part(0, 4))}, {atomic_on(array.part(0, 4))}, kFetches) == "error missing-edge");
  }
  SUBCASE("a write") {
    CHECK(verdict_on({write_to(array.part(0, 4))}, {atomic_on(array.part(0, 4))}) == "error missing-edge");
  }
}

TWO_NODES("nothing follows from what was not seen") {
  const Footprint other = touching(first, {write_to(array.part(0, 8))});
  Footprint doubtful = touching(second, {write_to(array.part(8, 8))});
  SUBCASE("tensor copies") { doubtful.code = kCopiesTensors; }
  SUBCASE("a full table") { doubtful.is_cut = true; }
  SUBCASE("a kernel that did nothing this time") { doubtful.ranges.clear(); }
  SUBCASE("a kernel that was not followed") { doubtful.node = {}; }
  replay(instantiate(graph), {other, doubtful});
  CHECK(verdict() == "note missing-edge");
}

TWO_NODES("a flag that a kernel polls is no race, nor is the data behind it") {
  const Buffer flag = array.part(0, 4), data = array.part(100, 400);
  SUBCASE("by loads") {
    CHECK(verdict_on({write_to(flag), write_to(data)}, {read_of(flag), read_of(data)}, kPolls) == "note missing-edge");
  }
  SUBCASE("by atomics") {
    CHECK(verdict_on({atomic_on(flag), write_to(data)}, {atomic_on(flag), read_of(data)}, kFetches) ==
          "note missing-edge");
  }
}

MEASURED_STORY("a flag orders the nodes before its writer and after its poller, and no others") {
  const Buffer flag = allocate(4);
  const GraphHandle graph = create_graph();
  const NodeHandle fills = add(graph, anywhere), raises = add(graph, kernel("raise", {writes(flag)}), {fills}),
                   polls = add(graph, kernel("poll", {reads(flag)}));
  std::vector<NodeHandle> before_reader;
  SUBCASE("after the poller") { before_reader = {polls}; }
  SUBCASE("beside it") {}
  const NodeHandle uses = add(graph, kernel("use", {reads(array)}), before_reader);
  replay(instantiate(graph), {touching(fills, {write_to(array)}), touching(raises, {write_to(flag)}),
                              touching(polls, {read_of(flag)}, kPolls), touching(uses, {read_of(array)})});
  CHECK(contains(verdict(), "error") == before_reader.empty());
}

MEASURED_STORY("a memset beside a kernel is an error if they overlap, and a note if it raises a polled flag") {
  const GraphHandle graph = create_graph();
  add(graph, memset(array.part(0, 4)));
  const NodeHandle reader = add(graph, kernel("use", {reads(array)}));
  events::CodeTraits code;
  SUBCASE("plain") {}
  SUBCASE("polled") { code = kPolls; }
  replay(instantiate(graph), {touching(reader, {read_of(array.part(0, 4))}, code)});
  CHECK(verdict() == (code.has_polling_loads ? "note missing-edge" : "error missing-edge"));
}

TWO_NODES("a race on memory that no argument leads to is found") {
  const Buffer variable{0x7e0000001000, 64};
  CHECK(verdict_on({write_to(variable), read_of(array)}, {read_of(variable), read_of(array)}) == "error missing-edge");
}

TWO_NODES("a range that cannot be is a damaged trace") {
  CHECK_THROWS_AS(verdict_on({repeated(write_to(array), 3, 0)}, {}), DamagedTrace);
}

MEASURED_STORY("clearing a counter or a sum beside its atomics is a race, although their results are used") {
  const GraphHandle graph = create_graph();
  const NodeHandle counts = add(graph, anywhere);
  std::vector<Footprint> kernels;
  SUBCASE("by a memset") {
    add(graph, memset(array.part(0, 4)));
    kernels = {touching(counts, {atomic_on(array.part(0, 4))}, kFetches)};
  }
  SUBCASE("by a kernel") {
    kernels = {touching(counts, {atomic_on(array)}, kFetches), touching(add(graph, anywhere), {write_to(array)})};
  }
  replay(instantiate(graph), kernels);
  CHECK(verdict() == "error missing-edge");
}

}  // namespace graphlint::test
