#include "tests/rules/story.h"

namespace graphlint::test {
namespace {

// The first capture builds a table in its pool, which the second one reads.
struct CachedTable : Story {
  Buffer segment = allocate(4096), table;
  Line read_line{9000};
  ExecHandle builder = instantiate(capture([&] {
    table = block(segment.part(0, 512), 1);
    issue(kernel("build", {writes(table)}));
  }));
  ExecHandle reader = graph_of(kernel("use", {reads(table), writes(out)}), read_line);
};

#define CACHED_TABLE(title) TEST_CASE_FIXTURE(CachedTable, title)

}  // namespace

CACHED_TABLE("a table that only an unlaunched graph fills is read uninitialised") {
  launch(reader);
  launch(reader);
  SUBCASE("that graph never runs") {}
  SUBCASE("it runs too late") { launch(builder); }
  REQUIRE(verdict() == "error uninitialised-read");
  CHECK(line() == read_line.number);
  CHECK(contains(text(), "graph 2 reads a buffer that nothing has written"));
}

CACHED_TABLE("a single launch may be a trial") {
  launch(reader);
  SUBCASE("and the last") { CHECK(verdict() == "warning uninitialised-read"); }
  SUBCASE("before the real ones") {
    launch(builder);
    launch(reader);
    CHECK(verdict() == "note uninitialised-read");
  }
}

CACHED_TABLE("a table that anything may have written is quiet") {
  SUBCASE("its graph") { launch(builder); }
  SUBCASE("a copy") { issue(copy(table, in)); }
  SUBCASE("a kernel that may") { issue(kernel("opaque", {in_struct(table)})); }
  SUBCASE("a third graph") { launch(graph_of(memset(table))); }
  SUBCASE("the reader itself") { reader = graph_of(kernel("use", {writes(table)})); }
  launch(reader);
  launch(reader);
  CHECK(verdict().empty());
}

STORY("a buffer from outside any capture may have been written unseen") {
  graph_of(kernel("build", {writes(in)}));
  const ExecHandle reader = graph_of(step);
  launch(reader);
  launch(reader);
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
