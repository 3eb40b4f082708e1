// Runs that divide, pad, fuse or round their work unlike their references.
#include "tests/rules/compared.h"

namespace graphlint::test {
namespace {

// With graphs, a batch of four rows is summed in halves. `scale` is theirs alone.
Compared::Program accumulating(double scale, bool is_in_pieces = false) {
  return [=](Tensors& gpu) {
    const std::uint64_t rows = gpu.has_graphs ? 2 : 4;
    const View in = gpu.make({rows, 8}), total = gpu.make({1, 8}), weight = gpu.given({1, 8}, 0);
    View hidden, part;
    const auto forward = [&] { hidden = gpu.mul(gpu.mul(in, weight), gpu.has_graphs ? scale : 1); };
    const auto backward = [&] { gpu.accumulate(total, part = gpu.sum_of_rows(hidden)); };
    const std::vector<Machine::Body> pieces = is_in_pieces ? std::vector{gpu.graphed(forward), gpu.graphed(backward)}
                                                           : std::vector{gpu.graphed([&] { forward(), backward(); })};
    for (unsigned seed = 1; seed < 4; ++seed) {
      const View batch = gpu.given({4, 8}, seed);
      gpu.fill(total, 0);
      for (std::uint64_t first = 0; first < 4; first += rows) {
        gpu.copy_to(in, rows_of(batch, rows, first));
        for (const Machine::Body& piece : pieces) piece();
        gpu.download(part);
      }
      gpu.accumulate(weight, total, kCause);
    }
  };
}

// With graphs one operator does the work of two, and is off by a factor.
Compared::Program fusing(float factor, bool goes_through_eager_work = false, bool draws = false) {
  return [=](Tensors& gpu) {
    const View in = gpu.make({4, 8});
    View out;
    const auto fused = [factor](float self, float other) { return (self + other) * 3 * factor; };
    const auto step = gpu.graphed([&] {
      out = gpu.has_graphs ? gpu.map("fused", in, in, fused, kCause) : gpu.mul(gpu.add(in, in), 3);
      if (draws) out = gpu.map("noisy", out, gpu.rand_like(out), std::plus());
    });
    for (unsigned seed = 1; seed < 4; ++seed) {
      gpu.upload(in, sample(32, seed));
      step();
      gpu.download(goes_through_eager_work && gpu.has_graphs ? gpu.div(gpu.mul(out, in), in) : out);
    }
  };
}

// Two sequences, padded to four places. One operator sees them flattened, and the next sums each.
Compared::Program pooling(bool clears_padding, float rounding = 1) {
  return [=](Tensors& gpu) {
    const View in = gpu.make({2, 4, 8});
    std::uint64_t length = 4;
    View out;
    const auto shaped = [&](const View& view, std::vector<std::uint64_t> sizes) {
      return View{view.buffer.part(0, 2 * length * 8 * sizeof(float)), std::move(sizes)};
    };
    const auto step = gpu.graphed([&] {
      const View flat = shaped(in, {2 * length, 8});
      const auto product = [&](float self, float other) { return self * other * (gpu.has_graphs ? rounding : 1); };
      const View hidden = shaped(gpu.map("aten::mm", flat, flat, product), {2, length, 8}), sums = gpu.make({2, 8});
      const auto body = [&gpu, hidden, sums] {
        std::ranges::fill(gpu.items(sums), 0.0F);
        for (std::size_t at = 0, each = gpu.items(hidden).size() / 2; at < 2 * each; ++at)
          gpu.items(sums)[at / each * 8 + at % 8] += gpu.items(hidden)[at];
      };
      gpu.operate("aten::sum", {input("self", hidden)}, {}, {out = sums}, body, kCause);
    });
    std::vector<float> staged;
    for (const unsigned used : {3U, 2U}) {
      if (!gpu.has_graphs) length = used;
      if (clears_padding || !gpu.has_graphs) staged.clear();
      staged.resize(2 * length * 8);
      const std::vector<float> batch = sample(std::uint64_t{2} * used * 8, used);
      for (std::size_t at = 0, each = batch.size() / 2; at < batch.size(); ++at)
        staged[at / each * length * 8 + at % each] = batch[at];
      gpu.upload(shaped(in, {2, length, 8}), staged);
      step();
      gpu.download(out);
    }
  };
}

// Rounding tips the first step's choice, after which the host makes other inputs, and then the same again.
Compared::Program choosing(double last_scale, bool has_unread_cache = false) {
  return [=](Tensors& gpu) {
    const View in = gpu.make({1, 2}), cache = gpu.make({1, 2});
    gpu.too_large.insert(cache.buffer.address);
    View choice, out;
    double scale = 1;
    const auto step = gpu.graphed([&] {
      const auto rounded = [&gpu](float self, float other) { return self == 2 && gpu.has_graphs ? 2.000001F : other; };
      const View scores = gpu.map("aten::mm", in, in, rounded);
      choice = gpu.argmax(scores);
      out = gpu.mul(scores, scale, kCause);
      if (has_unread_cache) gpu.accumulate(cache, out), out = gpu.add(out, cache);
    });
    const auto serve = [&](const std::vector<float>& request) {
      gpu.upload(in, request), step();
      const float chosen = gpu.download(choice)[0];
      return gpu.download(out), chosen;
    };
    serve({4, 5 + serve({2.0000005F, 2})});
    scale = last_scale;
    serve({7, 8});
  };
}

}  // namespace

TEST_CASE("launches that share a step are judged by what is read from them") {
  for (const bool is_in_pieces : {false, true}) {
    CAPTURE(is_in_pieces);
    Compared right(accumulating(1, is_in_pieces)), wrong(accumulating(0.5, is_in_pieces));
    CHECK(right.agrees());
    CHECK(contains(right.left_out(), "whose work the reference divides or names otherwise"));
    REQUIRE(wrong.verdict() == "warning replay-diverges");
    CHECK(wrong.line() == kCause.number);
    CHECK(contains(wrong.text(), "launches that share one eager step"));
  }
}

TEST_CASE("a launch whose work has other names is judged by what is read from it") {
  for (const bool goes_through_eager_work : {false, true}) {
    CAPTURE(goes_through_eager_work);
    CHECK(Compared(fusing(1, goes_through_eager_work)).agrees());
    CHECK(Compared(fusing(1.001F, goes_through_eager_work)).agrees());
    Compared wrong(fusing(1.1F, goes_through_eager_work));
    REQUIRE(wrong.verdict() == (goes_through_eager_work ? "warning frozen-control-flow" : "error frozen-control-flow"));
    CHECK(wrong.line() == kCause.number);
    CHECK(contains(wrong.text(), "as with a fused kernel"));
  }
}

TEST_CASE("such a launch that draws random numbers is neither a fault nor a pass") {
  Compared run(fusing(1), fusing(1, false, true));
  CHECK(run.verdict().empty());
  CHECK(run.is_incomplete());
}

TEST_CASE("an operand that is padded inside and then flattened is not blamed for its order") {
  for (const float rounding : {1.0F, 1.001F}) {
    Compared right(pooling(true, rounding));
    CHECK(right.agrees());
    CHECK(right.left_out() == "");
  }
  Compared wrong(pooling(false));
  REQUIRE(wrong.verdict() == "warning replay-diverges");
  CHECK(wrong.line() == kCause.number);
  CHECK(contains(wrong.text(), "`self` (float32[2, 4, 8]) is padded from float32[2, 2, 8]"));
}

TEST_CASE("after a choice that rounding tipped, a frozen argument is still found") {
  for (const bool has_unread_cache : {false, true}) {
    Compared right(choosing(1, has_unread_cache));
    CHECK(right.agrees());
    CHECK(contains(right.left_out(), "any fault but a frozen argument after"));
  }
  Compared wrong(choosing(3));
  REQUIRE(wrong.verdict() == "error frozen-argument");
  CHECK(wrong.line() == kCause.number);
}

TEST_CASE("the generator's state that attention returns is not compared") {
  Compared run([](Tensors& gpu) {
    const View in = gpu.given({4, 8}, 0), out = gpu.make({4, 8}), seed = gpu.make({1}, "int32");
    gpu.graphed([&] {
      gpu.operate("aten::_cudnn_attention_forward", {input("query", in)}, {}, {out, seed}, [&] {
        std::ranges::copy(gpu.items(in), gpu.items(out).begin());
        gpu.items(seed)[0] = gpu.has_graphs ? 1 : 2;
      });
    })();
    gpu.download(out);
  });
  CHECK(run.agrees());
  CHECK(run.left_out() == "");
}

}  // namespace graphlint::test
