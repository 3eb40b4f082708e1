#include <cmath>

#include "tests/rules/compared.h"

namespace graphlint::test {
namespace {

// A batch of four rows, each divided by its length. Lengths of zero make NaNs.
struct Batch : Tensors {
  Batch() { keeps_fingerprints = false; }

  View sums = make({4, 8}), lengths = make({4, 8}), means, out;

  void divide() { means = div(sums, lengths, kCause); }
  void load(const std::vector<std::uint64_t>& empty_rows) {
    for (const View& view : {sums, lengths}) {
      fill(view, 2);
      for (const std::uint64_t row : empty_rows) fill(rows_of(view, 1, row), 0);
    }
  }
  // The third launch has the empty rows.
  void serve(const Body& work, const std::vector<std::uint64_t>& empty_rows, const Body& use) {
    const Body replay = graphed(work);
    for (int step = 1; step <= 4; ++step) {
      load(step == 3 ? empty_rows : std::vector<std::uint64_t>{});
      replay();
      use();
    }
  }
};

#define BATCH(title) TEST_CASE_FIXTURE(Batch, title)

}  // namespace

BATCH("a NaN in the padding that spreads over the batch is found at the node that made it") {
  SUBCASE("with fingerprints") { keeps_fingerprints = true; }
  SUBCASE("without") {}
  serve([&] { divide(), out = add(sums, sum_of_rows(means)); }, {3}, [&] { download(rows_of(out, 3)); });
  REQUIRE(verdict() == "error nan-in-replay");
  CHECK(line() == kCause.number);
  CHECK(contains(text(), "launch 3 of graph 1"));
  CHECK(contains(text(), "row 3 of its result (float32[4, 8])"));
  CHECK(contains(text(), "padding"));
}

BATCH("a NaN is used when it becomes an index, is compared, or reaches a weight") {
  const View weight = given({4, 8}, 1);
  framework.name(weight, "weight");
  SUBCASE("in the graph") {
    serve([&] { divide(), argmax(means); }, {1}, [] {});
  }
  SUBCASE("after it") {
    serve([&] { divide(); }, {1}, [&] { argmax(means); });
  }
  SUBCASE("compared") {
    serve([&] { divide(); }, {1}, [&] { equals(means, sums); });
  }
  SUBCASE("a weight") {
    serve([&] { divide(), accumulate(weight, means); }, {1}, [] {});
  }
  SUBCASE("a weight, after it") {
    serve([&] { divide(); }, {1}, [&] { accumulate(weight, means); });
  }
  SUBCASE("through eager work and a copy") {
    serve([&] { divide(); }, {1}, [&] { download(clone(mul(means, 2))); });
  }
  REQUIRE(verdict() == "error nan-in-replay");
  CHECK(line() == kCause.number);
}

BATCH("a NaN that stays in the graph's state is found in the next launch") {
  const View total = make({4, 8});
  serve([&] { divide(), accumulate(total, means); }, {1}, [] {});
  REQUIRE(verdict() == "error nan-in-replay");
  CHECK(contains(text(), "launch 3 of graph 1"));
  CHECK(contains(text(), "carries it into a later launch"));
}

BATCH("a NaN is followed from one graph into the next") {
  const Body first = graphed([&] { divide(); }), second = graphed([&] { out = mul(means, 2); });
  load({1});
  first();
  second();
  download(out);
  REQUIRE(verdict() == "error nan-in-replay");
  CHECK(line() == kCause.number);
  CHECK(contains(text(), "launch 1 of graph 1"));
}

BATCH("a NaN that the program only tests for is a note") {
  serve([&] { divide(); }, {1}, [&] { equals(means, means); });
  CHECK(verdict() == "note nan-in-replay");
}

BATCH("padding that is cut off or masked away is quiet") {
  const auto mask = [](float mean, float length) { return length != 0 ? mean : 0; };
  SUBCASE("only the real rows are read") {
    serve([&] { divide(); }, {2, 3}, [&] { download(rows_of(means, 2)); });
  }
  SUBCASE("the graph also samples from the padding") {
    serve([&] { divide(), out = argmax(means); }, {3}, [&] { download(rows_of(out, 3)); });
  }
  SUBCASE("masked") {
    serve([&] { divide(), out = map("aten::where", means, lengths, mask); }, {1}, [&] { download(out); });
  }
  SUBCASE("only other rows are picked") {
    const View first_row = make({1}, "int32");
    serve([&] { divide(); }, {1}, [&] { download(take_rows(means, first_row)); });
  }
  CHECK(verdict().empty());
}

BATCH("infinities are quiet, and so is a NaN that no node made") {
  out = make({4, 8});
  SUBCASE("a mask") {
    serve([&] { fill(out, -INFINITY), accumulate(out, sums); }, {}, [&] { download(out); });
  }
  SUBCASE("asked for") {
    serve([&] { fill(out, NAN); }, {}, [&] { download(out); });
  }
  SUBCASE("uploaded") {
    upload(out, {NAN});
    serve([&] { means = add(out, sums); }, {}, [&] { download(means); });
  }
  SUBCASE("made by eager work") {
    load({0});
    divide();
    serve([&] { out = add(means, sums); }, {}, [&] { download(out); });
  }
  SUBCASE("uploaded where a node's unused one lay") {
    serve([&] { divide(); }, {3}, [] {});
    upload(means, std::vector(32, NAN));
    download(means);
  }
  CHECK(verdict().empty());
}

BATCH("old NaNs in memory that a node writes only part of are not its own") {
  const View cache = make({16, 8}), slots = make({4}, "int32");
  std::ranges::fill(items(cache), NAN);
  upload(slots, {0, 1, 2, 3});
  serve([&] { put_rows(cache, slots, sums); }, {}, [&] { download(cache); });
  CHECK(verdict().empty());
}

BATCH("a NaN in a gradient points at the forward call, unless a scaler looks for it") {
  const View weight = given({4, 8}, 1), found = make({1});
  framework.name(weight, "weight");
  const Line forward_line{9001};
  const auto backward = [&] {
    framework.forward = call("cuLaunchKernel", forward_line).stack;
    divide();
    framework.forward = {};
  };
  SUBCASE("it reaches the weight") {
    serve([&] { backward(), accumulate(weight, means); }, {1}, [] {});
    REQUIRE(verdict() == "error nan-in-replay");
    CHECK(line() == forward_line.number);
    CHECK(contains(text(), "gradient"));
  }
  SUBCASE("the step is skipped") {
    const auto check = [&] {
      download(sum_of_rows(means));
      operate("aten::_amp_foreach_non_finite_check_and_unscale_", {output("self", means), output("found_inf", found)},
              {}, {}, [] {});
    };
    serve(backward, {1}, check);
    CHECK(verdict().empty());
  }
}

BATCH("a node with an input that was not searched is only suspected") {
  const View table = make({4, 8});
  out = make({4, 8});
  const auto look_up = [&] {
    perform(
        kernel("look_up", {reads(table.buffer), writes(out.buffer)}), {{out, Role::kWritten, 8, false}},
        [&] { std::ranges::fill(items(out), NAN); }, kCause);
  };
  serve(look_up, {}, [&] { download(out); });
  REQUIRE(verdict() == "warning nan-in-replay");
  CHECK(contains(text(), "was not searched"));
}

}  // namespace graphlint::test
