#include <cmath>

#include "tests/rules/compared.h"

namespace graphlint::test {
namespace {

// Batches shrink, and a graph pads them to four rows. Each step stores its rows in a cache, and reads them all back.
Compared::Program caching(bool clears_padding) {
  return [clears_padding](Tensors& gpu) {
    constexpr float kSpareSlot = 15;
    const View cache = gpu.make({16, 8}), in = gpu.make({4, 8}), slots = gpu.make({4}, "int32"),
               first_slots = gpu.make({4}, "int32");
    gpu.upload(first_slots, {0, 1, 2, 3});
    View out;
    std::uint64_t rows = 4;
    const auto step = gpu.graphed([&] {
      gpu.put_rows(cache, rows_of(slots, rows), gpu.add(rows_of(in, rows), gpu.sum_of_rows(rows_of(cache, 4))), kCause);
      out = gpu.take_rows(cache, first_slots);
    });
    unsigned seed = 0;
    for (const std::vector<float>& batch : {std::vector<float>{0, 1, 2, 3}, {4, 5}, {6}}) {
      rows = batch.size();
      gpu.upload(rows_of(in, rows), sample(rows * 8, ++seed));
      gpu.upload(rows_of(slots, rows), batch);
      if (gpu.has_graphs && clears_padding && rows < 4) gpu.fill(rows_of(slots, 4 - rows, rows), kSpareSlot);
      step();
      gpu.download(out);
    }
  };
}

// A running total, which a warm-up before the capture also adds to.
Compared::Program totalling(bool resets) {
  return [resets](Tensors& gpu) {
    const View in = gpu.given({4, 8}, 0), total = gpu.make({4, 8});
    const auto work = [&] { gpu.accumulate(total, gpu.mul(in, 2), kCause); };
    gpu.fill(total, 0);
    if (gpu.has_graphs) gpu.copy_to(in, gpu.rand_like(in)), work();
    const auto step = gpu.graphed(work);
    if (gpu.has_graphs && resets) gpu.fill(total, 0);
    for (unsigned seed = 1; seed < 3; ++seed) gpu.upload(in, sample(32, seed)), step();
    gpu.download(total);
  };
}

// Ten layers, whose kernels round a little differently in a graph. `error` is added by the sixth, in the third step.
Compared::Program rounding(float error, bool is_weight_read = false) {
  return [=](Tensors& gpu) {
    const View in = gpu.make({4, 64}), weight = gpu.given({1, 64}, 0);
    if (!is_weight_read) gpu.too_large.insert(weight.buffer.address);
    View out;
    unsigned number = 0, calls = 0;
    const auto step = gpu.graphed([&] {
      out = in;
      for (int layer = 0; layer < 10; ++layer) {
        const auto function = [&, layer](float self, float other) {
          const float noise = 1e-5F * std::sin(static_cast<float>(++calls)) + (layer == 5 && number == 2 ? error : 0);
          return std::sqrt(self * other) * (gpu.has_graphs ? 1 + noise : 1);
        };
        out = gpu.map("aten::mm", out, weight, function, layer == 5 ? kCause : Line());
      }
    });
    for (; number < 4; ++number) gpu.upload(in, sample(256, number + 1)), step(), gpu.download(out);
  };
}

}  // namespace

TEST_CASE("padding that keeps the last batch's slots overwrites the cache") {
  Compared run(caching(false));
  REQUIRE(run.verdict() == "error replay-diverges");
  CHECK(run.line() == kCause.number);
  CHECK(contains(run.text(), "launch 2 of graph 1"));
  CHECK(contains(run.text(), "`indices` (int32[4]) is padded from int32[2]"));
}

TEST_CASE("padding that goes to a spare slot agrees") { CHECK(Compared(caching(true)).agrees()); }

TEST_CASE("what a warm-up leaves in the state is found where a launch first reads it") {
  Compared run(totalling(false));
  REQUIRE(run.verdict() == "error replay-diverges");
  CHECK(run.line() == kCause.number);
  CHECK(contains(run.text(), "launch 1 of graph 1"));
}

TEST_CASE("a warm-up whose state is reset agrees") { CHECK(Compared(totalling(true)).agrees()); }

TEST_CASE("a difference that the program cancels before the host reads anything is a note") {
  Compared run([](Tensors& gpu) {
    const View in = gpu.given({4, 8}, 0), total = gpu.given({4, 8}, 1);
    const auto work = [&] { gpu.accumulate(total, in); };
    if (gpu.has_graphs) gpu.upload(in, sample(32, 9)), work(), gpu.upload(in, sample(32, 0));
    const auto step = gpu.graphed(work);
    const View before = gpu.clone(total);
    step(), step();
    gpu.download(gpu.map("aten::sub", total, before, std::minus()));
  });
  CHECK(run.verdict() == "note replay-diverges");
}

TEST_CASE("the output of another graph than the one that was launched is named where it is read") {
  Compared run([](Tensors& gpu) {
    const View in = gpu.make({4, 8});
    View out;
    const auto work = [&] { out = gpu.mul(in, 2); };
    const auto first = gpu.graphed(work), second = gpu.graphed(work);
    gpu.upload(in, sample(32, 1)), second(), gpu.download(out, kCause);
    gpu.upload(in, sample(32, 2)), first(), gpu.download(out, kCause);
  });
  REQUIRE(run.verdict() == "error replay-diverges");
  CHECK(run.line() == kCause.number);
  CHECK(contains(run.text(), "an old result is read instead of that of launch 1 of graph 1"));
}

TEST_CASE("rounding agrees, and a jump out of it is found at its layer") {
  CHECK(Compared(rounding(0)).agrees());
  Compared run(rounding(0.02F));
  REQUIRE(run.verdict() == "error replay-diverges");
  CHECK(run.line() == kCause.number);
  CHECK(contains(run.text(), "launch 3 of graph 1"));
  CHECK(run.finish().findings.at(0).picture.errors.size() == 10);
}

// It cannot be told from an operator that is ill-conditioned, such as a threshold or an inverse.
TEST_CASE("a jump in a call whose every input agrees up to rounding is only counted") {
  Compared run(rounding(0.02F, true));
  CHECK(run.agrees());
  CHECK(contains(run.left_out(),
                 "1 result in launches could not be compared, because rounding tipped a choice or was amplified"));
}

}  // namespace graphlint::test
