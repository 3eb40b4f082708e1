#include "tests/rules/story.h"

namespace graphlint::test {
namespace {

struct Shaping : Story {
  ExecHandle capture_rows(std::uint64_t rows, Line line = 9000, const std::string& op = "aten::mm") {
    const ExecHandle exec = instantiate(capture(
        [&] {
          const Buffer result = block(segment.part(512 * blocks_used++, 512), 1);
          framework.run(op, {input("self", {in, {rows, 4}}), output("out", {result})});
        },
        line));
    launch(exec);
    return exec;
  }

  Buffer segment = allocate(2 << 20);
  std::uint64_t blocks_used = 0;
};

#define SHAPING(title) TEST_CASE_FIXTURE(Shaping, title)

}  // namespace

SHAPING("one line keeps a graph for each of many shapes") {
  std::vector<ExecHandle> execs;
  for (std::uint64_t rows = 30; rows > 18; --rows) execs.push_back(capture_rows(rows));
  SUBCASE("to the end") {}
  SUBCASE("until it destroys them all") {
    for (const ExecHandle exec : execs) destroy(exec);
  }
  REQUIRE(verdict() == "note graph-per-shape");
  CHECK(line() == 9000);
  CHECK(contains(text(), "each of 12 shapes"));
  CHECK(contains(text(), "`self` of aten::mm, from float32[19, 4] to float32[30, 4]"));
  CHECK(contains(text(), "2 MiB is reserved in their pool"));
}

SHAPING("plain kernels differ by their grids") {
  for (step.grid.x = 1; step.grid.x <= 10; ++step.grid.x) launch(graph_of(step));
  REQUIRE(verdict() == "note graph-per-shape");
  CHECK(contains(text(), "from <<<1, 1>>> to <<<10, 1>>>"));
}

SHAPING("other ways to have many graphs are quiet") {
  std::function<void(int)> make;
  SUBCASE("a few buckets") {
    make = [&](int number) { capture_rows(1U << (number % 4U)); };
  }
  SUBCASE("from several lines") {
    make = [&](int number) { capture_rows(number, 9000 + number % 2); };
  }
  SUBCASE("in several tests") {
    make = [&](int number) { enter_test("test_" + std::to_string(number)), capture_rows(number); };
  }
  SUBCASE("with other work") {
    make = [&](int number) { capture_rows(number, 9000, "aten::op" + std::to_string(number)); };
  }
  SUBCASE("each in place of the last") {
    make = [&](int number) {
      const ExecHandle exec = capture_rows(number);
      launch(exec), launch(exec), destroy(exec);
    };
  }
  for (int number = 1; number <= 16; ++number) make(number);
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
