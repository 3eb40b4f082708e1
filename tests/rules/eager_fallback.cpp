#include "tests/rules/story.h"
#include "tests/support/operators.h"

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

  // Innermost first, in PyTorch's files.
  using Frames = std::vector<std::pair<std::string, std::string>>;
  static inline const Frames::value_type kCompiled{"_inductor/output_code.py", "__call__"},
      kManager{"_inductor/cudagraph_trees.py", "CUDAGraphTreeManager._run"};

  // From a piece of a function that the user's line `caller` has compiled.
  void from_piece(std::uint32_t line, const Frames& inner, std::uint32_t caller = 1) {
    const auto frame = [](const std::string& file, const std::string& function, std::uint32_t number) {
      return events::FrameDefined{
          .language = events::Language::kPython, .function = function, .file = file, .line = number};
    };
    const std::string torch = "/lib/site-packages/torch/";
    if (!stacks.contains({line, caller})) {
      std::vector<events::FrameDefined> frames;
      for (const auto& [file, function] : inner) frames.push_back(frame(torch + file, function, 1));
      frames.insert(frames.end(), {frame("model.py", "f", line), frame(torch + "_dynamo/eval_frame.py", "f", 1),
                                   frame("job.py", "f", caller)});
      call_from(frames);
      stacks[{line, caller}] = call("").stack;
    }
    call_again_from(stacks[{line, caller}]);
  }

  // Each of twelve launches of one piece's graph is followed by `rest`.
  void run_compiled(const std::function<void()>& rest) {
    from_piece(10, {kManager, kCompiled});
    const ExecHandle exec = graph_of(step);
    for (int round = 0; round < 12; ++round) from_piece(10, {}), issue(step), launch(exec), rest();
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
  Frames frames{kCompiled};
  SUBCASE("because the compiler made no graph") {}
  SUBCASE("because the graphs' manager passes it by") { frames = {kCompiled, kManager, kCompiled}; }
  run_compiled([&] { from_piece(20, frames), issue(step), issue(step); });
  REQUIRE(verdict() == "note eager-fallback");
  CHECK(line() == 20);
  CHECK(contains(text(), "runs eagerly, 12 times"));
}

FALLING("a compiled function waits for the GPU between its graphs") {
  run_compiled([&] { from_piece(15, {}), wait_here(); });
  REQUIRE(verdict() == "note eager-fallback");
  CHECK(line() == 15);
  CHECK(contains(text(), "waits here, 12 times"));
}

FALLING("warm-ups of new shapes, and a function that was compiled without graphs, are no fallback") {
  Frames frames{kCompiled};
  std::uint32_t caller = 1;
  SUBCASE("warm-ups") { frames = {kCompiled, {kManager.first, "CUDAWarmupNode.run"}, kManager, kCompiled}; }
  SUBCASE("another function") { caller = 2; }
  run_compiled([&] { from_piece(20, frames, caller), issue(step), wait_here(); });
  CHECK(verdict().empty());
}

FALLING("another model's work at the same lines is none of the graph's") {
  Framework framework(*this);
  const View own{allocate()}, other{allocate()};
  framework.name(own, "weight"), framework.name(other, "weight");
  const auto model = [&](const View& weight) { issue(kernel("layer", {reads(weight.buffer)}), {}, first); };
  launch(instantiate(capture([&] { model(own); })));
  bool is_same = false;
  SUBCASE("another model") {}
  SUBCASE("the same model") { is_same = true; }
  for (int round = 0; round < 20; ++round) model(is_same ? own : other);
  CHECK(verdict() == (is_same ? "note eager-fallback" : ""));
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
