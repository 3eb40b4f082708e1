#include <algorithm>
#include <cmath>

#include "tests/rules/compared.h"

namespace graphlint::test {
namespace {

// Steps of gradient descent, whose rate is a number of the host's.
Compared::Program descent_at(std::vector<double> rates) {
  return [rates](Tensors& gpu) {
    const View weight = gpu.given({4, 8}, 0), gradient = gpu.make({4, 8});
    gpu.framework.name(weight, "weight");
    double rate = rates[0];
    const auto step = gpu.graphed([&] { gpu.accumulate(weight, gpu.mul(gradient, -rate, kCause)); });
    for (unsigned number = 0; number < rates.size(); ++number) {
      rate = rates[number];
      gpu.upload(gradient, sample(32, number + 1));
      step();
    }
  };
}

// Each step caps its values at a length that grows. A graph has the one that it was captured with.
Compared::Program capped_at(double captured) {
  return [captured](Tensors& gpu) {
    const View lengths = gpu.make({4}, "int32");
    View out;
    double longest = captured;
    const auto least = [](float length, float limit) { return std::min(length, limit); };
    const auto step = gpu.graphed([&] {
      out = gpu.map("aten::clamp", lengths, NamedNumber{"max", longest, true}, least, kCause);
    });
    for (const float length : {10.F, 20.F, 30.F}) {
      longest = length;
      gpu.upload(lengths, {1, 2, 3, length});
      step();
      gpu.download(out);
    }
  };
}

// Each step sums one more row of a cache. Eager mode stops short of five.
Compared::Program growing_cache(std::uint64_t end_with_graphs) {
  return [=](Tensors& gpu) {
    const View cache = gpu.given({16, 8}, 0);
    View out;
    std::uint64_t length = 2;
    const auto step = gpu.graphed([&] { out = gpu.sum_of_rows(rows_of(cache, length), kCause); });
    for (; length < (gpu.has_graphs ? end_with_graphs : 5); ++length) step(), gpu.download(out);
  };
}

}  // namespace

TEST_CASE("a rate that the host lowers after the capture is frozen") {
  Compared run(descent_at({0.5, 0.5, 0.25, 0.125}));
  REQUIRE(run.verdict() == "error frozen-argument");
  CHECK(run.line() == kCause.number);
  CHECK(contains(run.text(), "aten::mul was captured with other=-0.5"));
  CHECK(contains(run.text(), "the reference has -0.25 in the step of launch 3, and -0.125 after it"));
}

TEST_CASE("a frozen rate is found even if it changes by less than rounding could") {
  CHECK(Compared(descent_at({0.5, 0.4999, 0.4998})).verdict() == "error frozen-argument");
}

TEST_CASE("a frozen rate is found by its factor, where the gradients' noise is larger than its effect on the weight") {
  const auto train = [](double last_rate) {
    return [last_rate](Tensors& gpu) {
      const View weight = gpu.given({16, 8}, 0), in = gpu.given({16, 8}, 1);
      gpu.framework.name(weight, "weight");
      double rate = 1e-3;
      const auto step = gpu.graphed([&] {
        const auto rounded = [&](float self, float other) {
          return self * (gpu.has_graphs ? 1 + 1e-4F * std::sin(other * 99) : 1);
        };
        const View gradient = gpu.map("aten::mm", in, in, rounded);
        gpu.operate(
            "aten::sub_", {output("self", weight), input("other", gradient)}, {{"alpha", rate}}, {},
            [=, &gpu] {
              std::ranges::transform(
                  gpu.items(weight), gpu.items(gradient), gpu.items(weight).begin(),
                  [rate](float self, float other) { return self - static_cast<float>(rate) * other; });
            },
            kCause);
      });
      step();
      rate = last_rate;
      step();
    };
  };
  CHECK(Compared(train(1e-3)).agrees());
  CHECK(Compared(train(0.95e-3)).verdict() == "error frozen-argument");
}

TEST_CASE("a rate that stays the same agrees") {
  Compared run(descent_at({0.5, 0.5, 0.5}));
  CHECK(run.agrees());
  CHECK(run.results_compared() == 6);
}

TEST_CASE("a captured bound is wrong only once it is too small") {
  CHECK(Compared(capped_at(64)).agrees());
  Compared run(capped_at(16));
  REQUIRE(run.verdict() == "error frozen-argument");
  CHECK(contains(run.text(), "max=16"));
  CHECK(contains(run.text(), "20 in the step of launch 2"));
}

TEST_CASE("a slice of a table keeps the offset of its capture") {
  Compared run([](Tensors& gpu) {
    const View table = gpu.given({16, 8}, 0), in = gpu.make({1, 8});
    View out;
    std::uint64_t position = 0;
    const auto step = gpu.graphed([&] { out = gpu.mul(in, rows_of(table, 1, position), kCause); });
    for (; position < 3; ++position) {
      gpu.upload(in, sample(8, static_cast<unsigned>(position) + 1));
      step();
      gpu.download(out);
    }
  });
  REQUIRE(run.verdict() == "error frozen-argument");
  CHECK(run.line() == kCause.number);
  CHECK(contains(run.text(), "`other` at byte 0 of its buffer"));
  CHECK(contains(run.text(), "byte 32 in the step of launch 2"));
}

TEST_CASE("a write at the offset of the capture is named, although its values are right") {
  Compared run([](Tensors& gpu) {
    const View cache = gpu.make({16, 8}), in = gpu.make({1, 8});
    View out;
    std::uint64_t position = 0;
    const auto step = gpu.graphed([&] {
      gpu.copy_to(rows_of(cache, 1, position), gpu.add(in, in), kCause);
      out = gpu.sum_of_rows(cache);
    });
    for (; position < 3; ++position)
      gpu.upload(in, sample(8, static_cast<unsigned>(position))), step(), gpu.download(out);
  });
  REQUIRE(run.verdict() == "error frozen-argument");
  CHECK(run.line() == kCause.number);
}

// One gradient is what is left after cancellation, and so is all noise.
TEST_CASE("one tensor's noise in an optimiser's list does not hide another's wrong gradient") {
  const auto train = [](double last_rate) {
    return [last_rate](Tensors& gpu) {
      const View in = gpu.given({4, 8}, 0), bias = gpu.make({2});
      std::vector<Operand> operands;
      for (unsigned seed = 1; seed < 14; ++seed) operands.push_back(output("self", gpu.given({4, 8}, seed)));
      const View weight = operands[0].view;
      gpu.framework.name(weight, "weight");
      double rate = 1;
      const auto step = gpu.graphed([&] {
        const View gradient = gpu.mul(in, rate, kCause);
        const float error = gpu.has_graphs ? 1e-6F : 2e-6F;
        const View rounded = gpu.map("aten::mm", in, in, [error](float self, float) { return self + error; });
        const View tiny = gpu.map("aten::sub", bias, rounded, [error](float, float) { return error; });
        std::vector<Operand> all = operands;
        all.insert(all.end(), {input("grads", gradient), input("grads", tiny)});
        gpu.operate("aten::_fused_sgd_", all, {}, {}, [=, &gpu] {
          std::ranges::transform(gpu.items(weight), gpu.items(gradient), gpu.items(weight).begin(), std::minus());
        });
      });
      step();
      rate = last_rate;
      step();
    };
  };
  CHECK(Compared(train(1)).agrees());
  CHECK(Compared(train(1.1)).verdict() == "error frozen-argument");
}

TEST_CASE("a slice of a cache keeps the length of its capture") {
  Compared run(growing_cache(5));
  REQUIRE(run.verdict() == "error frozen-argument");
  CHECK(contains(run.text(), "`self` as float32[2, 8]"));
}

TEST_CASE("a graph that is too small does not share its step, although the reference has fewer steps") {
  CHECK(Compared(growing_cache(9)).verdict() == "error frozen-argument");
}

TEST_CASE("a frozen number whose result nothing reads is harmless") {
  Compared run([](Tensors& gpu) {
    const View in = gpu.given({4, 8}, 0);
    View out;
    double number = 1;
    const auto step = gpu.graphed([&] { gpu.mul(in, number), out = gpu.add(in, in); });
    step(), gpu.download(out);
    number = 2;
    step(), gpu.download(out);
  });
  CHECK(run.agrees());
  CHECK(contains(run.left_out(),
                 "any use of 1 result in launches that differed from the reference, such as its result (float32[4, 8]) "
                 "of aten::mul"));
}

}  // namespace graphlint::test
