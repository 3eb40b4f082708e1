#include "tests/rules/story.h"

namespace graphlint::test {
namespace {

struct Counting : Story {
  void write_on_host(const std::string& op, Buffer tensor, Line line) {
    write(events::OperatorDefined{op, "", {{"self", "Tensor", Direction::kReadWrite}}});
    write(events::HostTensorWritten{call("", line),
                                    events::OperatorId{++operators},
                                    {tensor.address, framework.layout_id({tensor})},
                                    {tensor.address}});
  }
  ExecHandle capture_with(const std::string& op, Buffer tensor) {
    return instantiate(capture([&] { write_on_host(op, tensor, count_line), issue(step); }));
  }

  Buffer count{0x5500, 4};
  Line count_line{9000};
  std::uint32_t operators = 0;
};

#define COUNTING(title) TEST_CASE_FIXTURE(Counting, title)

}  // namespace

COUNTING("a count that the CPU keeps in a capture is missed by the launches") {
  const ExecHandle exec = capture_with("aten::add_", count);
  SUBCASE("nothing else writes it") {}
  SUBCASE("it is reset once") { write_on_host("aten::zero_", count, {}); }
  for (int number = 0; number < 3; ++number) launch(exec);
  REQUIRE(verdict() == "warning unreplayed-host-effect");
  CHECK(line() == count_line.number);
  CHECK(contains(text(), "aten::add_ changes `self` (float32[1]) on the CPU"));
}

COUNTING("eager steps that run the same line do not make up for the launches") {
  const ExecHandle exec = capture_with("aten::add_", count);
  for (int number = 0; number < 3; ++number) launch(exec), write_on_host("aten::add_", count, count_line);
  CHECK(verdict() == "warning unreplayed-host-effect");
}

COUNTING("a write that the program repeats by hand is quiet") {
  const ExecHandle exec = capture_with("aten::add_", count);
  for (int number = 0; number < 3; ++number) launch(exec), write_on_host("aten::add_", count, {});
  CHECK(verdict().empty());
}

COUNTING("a graph that is captured anew for each launch misses nothing") {
  const ExecHandle exec = graph_of(step);
  for (int number = 0; number < 3; ++number) {
    update(exec, capture([&] { write_on_host("aten::add_", count, count_line), issue(step); }));
    launch(exec);
  }
  CHECK(verdict().empty());
}

COUNTING("a change of shape, and a tensor in device memory, are no effect on the host") {
  for (const ExecHandle exec : {capture_with("aten::resize_", count), capture_with("aten::add_", in)})
    launch(exec), launch(exec);
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
