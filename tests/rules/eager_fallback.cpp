#include "tests/rules/story.h"

namespace graphlint::test {
namespace {

struct Falling : Story {
  void forward() { issue(step, {}, first), issue(step), issue(kernel("head", {reads(out)})); }
  ExecHandle capture_forward() {
    return instantiate(capture([this] { forward(); }, site));
  }
  void forward_times(int count) {
    while (count-- > 0) forward();
  }

  // From a piece of a function that the user's line 1 has compiled.
  void from_piece(std::uint32_t line, const std::string& runner, std::uint32_t caller = 1) {
    const auto frame = [](const std::string& file, std::uint32_t number) {
      return events::FrameDefined{.language = events::Language::kPython, .function = "f", .file = file, .line = number};
    };
    const std::string torch = "/lib/site-packages/torch/";
    if (!stacks.contains({line, caller})) {
      call_from({frame(torch + runner, 1), frame(torch + "_inductor/output_code.py", 1), frame("model.py", line),
                 frame(torch + "_dynamo/eval_frame.py", 1), frame("job.py", caller)});
      stacks[{line, caller}] = call("").stack;
    }
    call_again_from(stacks[{line, caller}]);
  }

  std::map<std::pair<std::uint32_t, std::uint32_t>, events::StackId> stacks;
  Line first{9000}, site{9001};
};

#define FALLING(title) TEST_CASE_FIXTURE(Falling, title)

}  // namespace

FALLING("graphs are captured, none is launched, and eager work goes on") {
  capture_forward();
  forward();
  REQUIRE(verdict() == "note eager-fallback");
  CHECK(line() == site.number);
  CHECK(contains(text(), "1 graph was captured, and none was launched"));
}

FALLING("a program that only captures, or is killed before its first launch, has not fallen back") {
  forward();
  capture_forward();
  SUBCASE("it only captures") {}
  SUBCASE("it is killed") { forward(), finish(events::ProcessEnded::How::kCutOff); }
  CHECK(verdict().empty());
}

FALLING("a graph's lines run eagerly more often than it is launched") {
  const ExecHandle exec = capture_forward();
  for (int round = 0; round < 4; ++round) launch(exec), forward_times(3);
  SUBCASE("to the end") {}
  SUBCASE("until it is destroyed") { destroy(exec); }
  REQUIRE(verdict() == "note eager-fallback");
  CHECK(line() == first.number);
  CHECK(contains(text(), "runs eagerly 12 times"));
}

FALLING("warm-ups, prefills and other lines are no fallback") {
  const ExecHandle exec = capture_forward();
  launch(exec);
  SUBCASE("warm-ups for later captures") {
    for (int bucket = 0; bucket < 8; ++bucket) forward_times(3), capture_forward();
  }
  SUBCASE("a prefill for every few launches") {
    for (int request = 0; request < 20; ++request) forward(), launch(exec), launch(exec);
  }
  SUBCASE("only its first line") {
    for (int round = 0; round < 20; ++round) issue(step, {}, first);
  }
  SUBCASE("after the graph was given up") { destroy(exec), forward_times(20); }
  CHECK(verdict().empty());
}

FALLING("one piece of a compiled function runs eagerly between the graphs of the others") {
  const auto run = [&](std::uint32_t caller) {
    from_piece(10, "_inductor/cudagraph_trees.py");
    const ExecHandle exec = graph_of(step);
    for (int round = 0; round < 12; ++round) {
      from_piece(10, "_inductor/cudagraph_trees.py"), issue(step), launch(exec);
      from_piece(15, "_tensor.py", caller), wait_here();
      from_piece(20, "_inductor/runtime/triton_heuristics.py", caller), issue(step), issue(step);
    }
  };
  SUBCASE("in the same call") {
    run(1);
    REQUIRE(verdict() == "note eager-fallback");
    CHECK(line() == 20);
    CHECK(contains(text(), "between their launches, 12 times"));
    CHECK(contains(text(), "waits for the GPU at model.py:15"));
  }
  SUBCASE("but another function may have been compiled without graphs") {
    run(2);
    CHECK(verdict().empty());
  }
}

FALLING("one test's eager work says nothing of another's graph") {
  enter_test("test_graph");
  launch(capture_forward());
  std::string expected = "note eager-fallback";
  SUBCASE("in the same test") {}
  SUBCASE("in the next") { enter_test("test_eager"), expected = ""; }
  forward_times(20);
  CHECK(verdict() == expected);
}

}  // namespace graphlint::test
