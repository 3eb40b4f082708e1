#include "tests/rules/compared.h"

namespace graphlint::test {
namespace {

// A layer with an optional branch. The first choice is the capture's.
Compared::Program choosing(std::vector<bool> choices, std::function<View(Tensors&, const View&)> branch) {
  return [=](Tensors& gpu) {
    const View in = gpu.make({4, 8}), weight = gpu.given({1, 8}, 0);
    View out;
    bool is_taken = choices[0];
    const auto step = gpu.graphed([&] {
      View hidden = gpu.mul(in, weight);
      if (is_taken) hidden = branch(gpu, hidden);
      out = gpu.add(hidden, in);
    });
    for (unsigned number = 0; number < choices.size(); ++number) {
      is_taken = choices[number];
      gpu.upload(in, sample(32, number + 1));
      step();
      gpu.download(out);
    }
  };
}

View adapter(Tensors& gpu, const View& hidden) { return gpu.div(hidden, gpu.sum_of_rows(hidden, kCause)); }

}  // namespace

TEST_CASE("a branch that the capture skipped is named where the reference runs it") {
  Compared run(choosing({false, false, true}, adapter));
  REQUIRE(run.verdict() == "error frozen-control-flow");
  CHECK(run.line() == kCause.number);
  CHECK(contains(run.text(), "the reference runs aten::sum here, and launch 3 of graph 1 does not"));
}

TEST_CASE("a branch that the capture took is named at its first node") {
  Compared run(choosing({true, false, true}, adapter));
  REQUIRE(run.verdict() == "error frozen-control-flow");
  CHECK(run.line() == kCause.number);
  CHECK(contains(run.text(), "launch 2 of graph 1 runs aten::sum here, and the reference does not"));
}

TEST_CASE("a branch's operator is not taken for a later one of the same name") {
  const auto doubled = [](Tensors& gpu, const View& hidden) { return gpu.add(hidden, hidden, kCause); };
  Compared run(choosing(
      {true, false}, [&](Tensors& gpu, const View& hidden) { return gpu.has_graphs ? doubled(gpu, hidden) : hidden; }));
  REQUIRE(run.verdict() == "error frozen-control-flow");
  CHECK(run.line() == kCause.number);
}

TEST_CASE("dropout that stays on in a graph is a frozen branch, although it is random") {
  const auto dropout = [](Tensors& gpu, const View& hidden) { return gpu.mul(hidden, gpu.rand_like(hidden, kCause)); };
  Compared run(choosing({true, false}, dropout));
  REQUIRE(run.verdict() == "error frozen-control-flow");
  CHECK(run.line() == kCause.number);
}

TEST_CASE("a branch that is always taken, or that changes no value, agrees") {
  CHECK(Compared(choosing({true, true}, adapter)).agrees());
  const auto copied = [](Tensors& gpu, const View& hidden) { return gpu.clone(hidden); };
  CHECK(Compared(choosing({true, false}, copied)).agrees());
  CHECK(Compared(choosing({false, true}, copied)).agrees());
}

}  // namespace graphlint::test
