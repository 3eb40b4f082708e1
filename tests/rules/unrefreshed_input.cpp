#include "tests/rules/compared.h"
#include "tests/rules/story.h"

namespace graphlint::test {
namespace {

using Refresh = std::function<void(Tensors& gpu, View& table, unsigned step)>;

// A layer of two inputs, of which the table is refreshed in some way before each step.
Compared::Program refreshing(Refresh refresh) {
  return [refresh](Tensors& gpu) {
    const View in = gpu.make({4, 8});
    View table = gpu.given({4, 8}, 0), out;
    const auto step = gpu.graphed([&] { out = gpu.mul(gpu.add(in, in), table); });
    for (unsigned number = 0; number < 4; ++number) {
      gpu.upload(in, sample(32, number + 1));
      refresh(gpu, table, number);
      step();
      gpu.download(out);
    }
  };
}

// One line makes the input, and a buffer before each of five launches. `use` is given that and the graph's input.
struct Loading : Story {
  Buffer load(std::uint64_t size = 1000) {
    const Buffer batch = allocate(size);
    issue(kernel("load", {writes(batch)}), {}, kCause);
    return batch;
  }
  void serve(const std::function<void(Buffer batch)>& use, std::uint64_t size = 1000) {
    for (int number = 0; number < 5; ++number) use(load(size)), launch(exec);
  }

  Buffer first = load();
  ExecHandle exec = graph_of(kernel("model", {reads(first), writes(out)}));
};

#define LOADING(title) TEST_CASE_FIXTURE(Loading, title)

}  // namespace

LOADING("a line that filled the input, and goes on filling buffers that nothing reads, is found without a reference") {
  SUBCASE("they are kept") {
    serve([](Buffer) {});
  }
  SUBCASE("they are freed") {
    serve([&](Buffer batch) { free(batch); });
  }
  SUBCASE("for long") {
    for (int round = 0; round < 100; ++round) serve([](Buffer) {});
  }
  REQUIRE(verdict() == "warning unrefreshed-input");
  CHECK(line() == kCause.number);
  CHECK(contains(text(), "which this line filled earlier"));
}

LOADING("a line whose other buffers are read may only be uploading a field of no use") {
  serve([&](Buffer) { issue(kernel("log", {reads(load())})); });
  REQUIRE(verdict() == "note unrefreshed-input");
  CHECK(contains(text(), "--against would tell"));
}

LOADING("new buffers are no fault if they are used, or are something else") {
  SUBCASE("copied into the input") {
    serve([&](Buffer batch) { issue(copy(first, batch)); });
  }
  SUBCASE("read by other work") {
    serve([&](Buffer batch) { issue(kernel("log", {reads(batch)})); });
  }
  SUBCASE("read through a pointer that is not const") {
    serve([&](Buffer batch) { issue(kernel("log", {writes(batch)})); });
  }
  SUBCASE("read only at the end") {
    std::vector<Buffer> all;
    serve([&](Buffer batch) { all.push_back(batch); });
    for (const Buffer batch : all) issue(kernel("log", {reads(batch)}));
  }
  SUBCASE("given to the graph by an update") {
    serve([&](Buffer batch) { update(exec, capture([&] { issue(kernel("model", {reads(batch), writes(out)})); })); });
  }
  SUBCASE("of another size") {
    serve([](Buffer) {}, 2000);
  }
  SUBCASE("another graph writes the input") {
    const ExecHandle refresh = graph_of(kernel("next", {writes(first)}));
    serve([&](Buffer) { launch(refresh); });
  }
  SUBCASE("made only before and after the launches") {
    for (int number = 0; number < 5; ++number) load();
    for (int number = 0; number < 5; ++number) launch(exec);
    const ExecHandle other = graph_of(step);
    for (int number = 0; number < 5; ++number) load(), launch(other);
  }
  CHECK(verdict().empty());
}

LOADING("an input that was freed is only a stale address") {
  free(first);
  serve([](Buffer) {});
  CHECK(verdict() == "error stale-address");
}

TEST_CASE("state that a captured step binds to a new tensor starts afresh in every launch") {
  Compared run([](Tensors& gpu) {
    const View in = gpu.make({4, 8});
    View state = gpu.given({4, 8}, 0);
    const auto step = gpu.graphed([&] { state = gpu.add(in, state, kCause); });
    for (unsigned seed = 1; seed < 4; ++seed) gpu.upload(in, sample(32, seed)), step(), gpu.download(state);
  });
  REQUIRE(run.verdict() == "error unrefreshed-input");
  CHECK(run.line() == kCause.number);
}

TEST_CASE("state that the graph updates in place is lost when the host binds it anew") {
  Compared run([](Tensors& gpu) {
    const View in = gpu.given({4, 8}, 0);
    View state = gpu.given({4, 8}, 1), out;
    const auto step = gpu.graphed([&] { gpu.accumulate(state, in), out = gpu.mul(state, 2); });
    step(), gpu.download(out);
    state = gpu.given({4, 8}, 2, kCause);
    step(), gpu.download(out);
  });
  REQUIRE(run.verdict() == "error unrefreshed-input");
  CHECK(run.line() == kCause.number);
}

TEST_CASE("a name that is bound to a new tensor leaves the graph with the old one") {
  Refresh refresh;
  SUBCASE("uploaded at every step") {
    refresh = [](Tensors& gpu, View& table, unsigned step) { table = gpu.given({4, 8}, 100 + step, kCause); };
  }
  SUBCASE("computed once, later on") {
    refresh = [](Tensors& gpu, View& table, unsigned step) { table = step == 2 ? gpu.mul(table, 3, kCause) : table; };
  }
  Compared run(refreshing(refresh));
  REQUIRE(run.verdict() == "error unrefreshed-input");
  CHECK(run.line() == kCause.number);
}

TEST_CASE("a table that is refreshed in place, or never, agrees") {
  CHECK(Compared(refreshing([](Tensors&, View&, unsigned) {})).agrees());
  CHECK(Compared(refreshing([](Tensors& gpu, View& table, unsigned) {
          gpu.copy_to(table, gpu.mul(table, 3));
        })).agrees());
}

TEST_CASE("a graph's input may be a copy of the tensor that eager mode reads") {
  CHECK(Compared(refreshing([](Tensors& gpu, View& table, unsigned step) {
          const View fresh = gpu.given({4, 8}, 100 + step);
          gpu.has_graphs ? gpu.copy_to(table, fresh) : static_cast<void>(table = fresh);
        })).agrees());
}

}  // namespace graphlint::test
