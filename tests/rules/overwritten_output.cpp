#include "tests/rules/compared.h"

namespace graphlint::test {
namespace {

// Mixes the predictions for two inputs.
Compared::Program guidance(bool copies_first) {
  return [copies_first](Tensors& gpu) {
    const View in = gpu.make({4, 8}), weight = gpu.given({1, 8}, 0);
    View out;
    const auto step = gpu.graphed([&] { out = gpu.mul(in, weight); });
    const auto predict = [&](unsigned seed) { return gpu.upload(in, sample(32, seed)), step(), out; };
    View plain = predict(1);
    if (copies_first) plain = gpu.clone(plain);
    const View guided = predict(2);
    gpu.download(gpu.add(plain, guided, kCause));
  };
}

}  // namespace

TEST_CASE("a result that is kept across the next launch is named where it is read") {
  Compared run(guidance(false));
  REQUIRE(run.verdict() == "error overwritten-output");
  CHECK(run.line() == kCause.number);
  CHECK(contains(run.text(), "a result of launch 1 of graph 1"));
  CHECK(contains(run.text(), "gets the result of launch 2 of graph 1"));
}

TEST_CASE("a result that is copied before the next launch agrees") { CHECK(Compared(guidance(true)).agrees()); }

TEST_CASE("results that are collected and read at the end are all the last one") {
  Compared run([](Tensors& gpu) {
    const View in = gpu.make({4, 8});
    View out;
    const auto step = gpu.graphed([&] { out = gpu.mul(in, 2); });
    std::vector<View> all;
    for (unsigned seed = 0; seed < 3; ++seed) gpu.upload(in, sample(32, seed)), step(), all.push_back(out);
    for (const View& one : all) gpu.download(one, kCause);
  });
  REQUIRE(run.verdict() == "error overwritten-output");
  CHECK(run.line() == kCause.number);
}

}  // namespace graphlint::test
