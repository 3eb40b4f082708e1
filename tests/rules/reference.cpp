// How a run is laid beside its reference, and what is said where they cannot be compared.
#include "tests/rules/compared.h"
#include "trace/error.h"

namespace graphlint::test {
namespace {

// Two layers, on requests that the seeds stand for.
struct Server {
  explicit Server(Tensors& on) : gpu(on) {}

  void first_layer() { hidden = gpu.mul(rows_of(in, rows), weight); }
  void second_layer() { out = gpu.mul(gpu.add(hidden, hidden), scale, kCause); }
  void layers() { first_layer(), second_layer(); }
  void serve(unsigned seed, const Machine::Body& step) {
    gpu.upload(rows_of(in, rows), sample(rows * 8, seed));
    step();
    gpu.download(rows_of(out, rows));
  }

  Tensors& gpu;
  View in = gpu.make({4, 8}), weight = gpu.given({1, 8}, 0), hidden, out;
  std::uint64_t rows = 4;
  double scale = 2;
};

Compared::Program serving(std::vector<unsigned> seeds) {
  return [seeds](Tensors& gpu) {
    Server server(gpu);
    const auto step = gpu.graphed([&] { server.layers(); });
    for (const unsigned seed : seeds) server.serve(seed, step);
  };
}

// The program must agree as it is, and give its finding when the scale changes before the last step.
void check_both_ways(const std::function<void(Server&, const std::function<void()>& before_last)>& program) {
  const auto with_scale = [&program](double scale) {
    return [&program, scale](Tensors& gpu) {
      Server server(gpu);
      program(server, [&] { server.scale = scale; });
    };
  };
  Compared right(with_scale(2)), wrong(with_scale(3));
  CHECK(right.agrees());
  CHECK(right.left_out() == "");
  REQUIRE(wrong.verdict() == "error frozen-argument");
  CHECK(wrong.line() == kCause.number);
}

}  // namespace

TEST_CASE("warm-ups and a trial launch on dummy inputs are passed over") {
  check_both_ways([](Server& server, const auto& before_last) {
    const auto work = [&] { server.layers(); };
    for (int count = 0; server.gpu.has_graphs && count < 3; ++count) work();
    const auto step = server.gpu.graphed(work);
    if (server.gpu.has_graphs) step();
    server.serve(1, step);
    before_last();
    server.serve(2, step);
  });
}

TEST_CASE("warm-ups are not taken for the eager steps that follow them") {
  Compared run([](Tensors& gpu) {
    Server server(gpu);
    const View total = gpu.make({4, 8});
    const auto work = [&] { server.layers(); };
    for (unsigned seed = 100; gpu.has_graphs && seed < 103; ++seed) server.serve(seed, work);
    const auto step = gpu.graphed([&] { server.layers(), gpu.accumulate(server.out, total); });
    const View captured = server.out;
    for (const unsigned seed : {1U, 2U, 3U, 4U}) server.serve(seed, work);
    gpu.copy_to(total, server.out);
    server.out = captured;
    server.serve(5, step);
  });
  CHECK(run.agrees());
  CHECK(run.left_out() == "");
}

TEST_CASE("eager steps may come between the launches") {
  check_both_ways([](Server& server, const auto& before_last) {
    const auto work = [&] { server.layers(); };
    const auto step = server.gpu.graphed(work);
    const View captured = server.out;
    for (unsigned seed = 1; seed < 9; ++seed) {
      if (seed == 8) before_last();
      if (server.gpu.has_graphs) server.out = captured;
      server.serve(seed, seed % 3 == 2 ? step : Machine::Body(work));
    }
  });
}

TEST_CASE("a launch is not laid on an eager step before it that differs by rounding") {
  Compared run([](Tensors& gpu) {
    Server server(gpu);
    const auto work = [&] {
      const auto product = [&](float self, float other) { return self * other * (gpu.has_graphs ? 1.000001F : 1); };
      server.hidden = gpu.map("aten::mm", server.in, server.weight, product);
      server.second_layer();
    };
    const auto step = gpu.graphed(work);
    const View captured = server.out;
    server.serve(1, work);
    if (gpu.has_graphs) server.out = captured;
    server.serve(2, step);
  });
  CHECK(run.agrees());
  CHECK(run.left_out() == "");
}

TEST_CASE("a step may be cut into graphs, with eager work between them") {
  check_both_ways([](Server& server, const auto& before_last) {
    const auto first = server.gpu.graphed([&] { server.first_layer(); }),
               second = server.gpu.graphed([&] { server.second_layer(); });
    const auto step = [&] { first(), server.gpu.accumulate(server.hidden, server.weight), second(); };
    server.serve(1, step);
    before_last();
    server.serve(2, step);
  });
}

TEST_CASE("graphs of several sizes are compared in the rows that the reference has") {
  check_both_ways([](Server& server, const auto& before_last) {
    std::map<std::uint64_t, std::pair<Machine::Body, View>> buckets;
    for (const std::uint64_t rows : {2U, 4U}) {
      server.rows = rows;
      buckets[rows].first = server.gpu.graphed([&] { server.layers(); });
      buckets[rows].second = server.out;
    }
    for (const unsigned rows : {4U, 1U, 2U, 3U}) {
      if (rows == 3) before_last();
      const auto& [step, out] = buckets.lower_bound(server.rows = rows)->second;
      server.out = out;
      server.serve(rows, step);
    }
  });
}

TEST_CASE("what follows a random draw is counted as not compared") {
  Compared run([](Tensors& gpu) {
    Server server(gpu);
    const auto step = gpu.graphed([&] {
      server.first_layer();
      server.hidden = gpu.mul(server.hidden, gpu.rand_like(server.hidden));
      server.second_layer();
    });
    for (const unsigned seed : {1U, 2U}) server.serve(seed, step);
  });
  CHECK(run.agrees());
  CHECK(run.results_compared() == 2);
  CHECK(contains(run.left_out(), "8 results in launches could not be compared, because of a random draw"));
}

TEST_CASE("a reference with other inputs is named as that, and is no pass") {
  Compared run(serving({1, 2, 3}), serving({4, 5, 6}));
  CHECK(run.verdict().empty());
  CHECK(run.is_incomplete());
  CHECK(contains(run.left_out(), "the runs were given other inputs, first in `self` (float32[4, 8]) of aten::mul"));
}

TEST_CASE("an upload that differs after the runs had agreed is a warning") {
  Compared run(serving({1, 2, 3}), serving({1, 2, 4}));
  REQUIRE(run.verdict() == "warning replay-diverges");
  CHECK(contains(run.text(), "both runs had the same requests"));
}

TEST_CASE("a reference of another program is no pass") {
  Compared run([](Tensors& gpu) { gpu.argmax(gpu.given({2, 2}, 0)); }, serving({1, 2}));
  CHECK(run.verdict().empty());
  CHECK(run.is_incomplete());
  CHECK(contains(run.left_out(), "is it a run of the same program?"));
}

TEST_CASE("a reference that was cut short is no pass, and a shorter one is mentioned") {
  Compared cut(serving({1, 2, 3}), serving({1, 2, 3, 4}), Compared::Ending::kCutOff);
  CHECK(cut.verdict().empty());
  CHECK(cut.is_incomplete());
  CHECK(contains(cut.left_out(), "1 launch had no step in the reference, which was cut short"));
  Compared shorter(serving({1, 2, 3}), serving({1, 2, 3, 4}));
  CHECK(shorter.agrees());
  CHECK(contains(shorter.left_out(), "1 launch had no step in the reference"));
}

TEST_CASE("both runs need fingerprints") {
  const Compared::Program bare = [](Tensors& gpu) { gpu.keeps_fingerprints = false, serving({1})(gpu); };
  CHECK_THROWS_WITH_AS(Compared(bare, serving({1})), doctest::Contains("eager.trace has no fingerprints"), Error);
  Compared run(serving({1}), bare);
  CHECK(run.is_incomplete());
  CHECK(contains(run.left_out(), "no launch has fingerprints"));
}

TEST_CASE("a reference may have graphs of its own") {
  const auto record = [](const analyzers::AnalysisOptions& options) {
    Tensors earlier(Machine::Mode::kGraphs, options);
    serving({1, 2})(earlier);
    return earlier.finish();
  };
  Tensors run(Machine::Mode::kGraphs, {.extra_rule = analyzers::compare_with("", record, {})});
  serving({1, 2})(run);
  CHECK(run.verdict().empty());
  CHECK(run.finish().processes.at(0).compared.value().results == 6);
}

}  // namespace graphlint::test
