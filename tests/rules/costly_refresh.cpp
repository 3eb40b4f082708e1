#include "tests/rules/story.h"

namespace graphlint::test {
namespace {

struct Refreshing : Story {
  void serve(std::uint64_t mebibytes, const std::function<void(Buffer target, Buffer source)>& before_launch,
             MemoryKind kind = MemoryKind::kDevice) {
    const Buffer target = allocate(mebibytes << 20), source = allocate(mebibytes << 20, kind);
    const ExecHandle exec = graph_of(kernel("look_up", {reads(target), writes(out)}));
    for (int round = 0; round < 6; ++round) before_launch(target, source), launch(exec);
  }

  Line cause{9000};
};

#define REFRESHING(title) TEST_CASE_FIXTURE(Refreshing, title)

}  // namespace

REFRESHING("a source that never changes is copied in before each launch") {
  SUBCASE("by a copy") {
    serve(2, [&](Buffer target, Buffer source) { issue(copy(target, source), {}, cause); });
  }
  SUBCASE("by an operator's kernel, beside a small tensor") {
    serve(2, [&](Buffer target, Buffer source) {
      framework.run("aten::_foreach_copy_",
                    {output("self", {in}), output("self", {target}), input("src", {out}), input("src", {source})}, {},
                    cause);
    });
  }
  SUBCASE("by an operator that takes several kernels for it") {
    serve(2, [&](Buffer target, Buffer source) {
      framework.enter("aten::_foreach_copy_", {output("self", {target}), input("src", {source})});
      for (int part = 0; part < 3; ++part) issue(kernel("apply", {in_struct(source), in_struct(target)}), {}, cause);
      framework.leave();
    });
  }
  REQUIRE(verdict() == "note costly-refresh");
  CHECK(line() == cause.number);
  CHECK(contains(text(), "copies it 6 times, 12 MiB in all"));
  CHECK(contains(text(), "2 MiB is copied into a graph's input before each launch, and never changes"));
}

REFRESHING("a source that changes counts only if it is large") {
  const auto refill = [&](Buffer target, Buffer source) {
    issue(memset(source)), issue(copy(target, source), {}, cause);
  };
  SUBCASE("large") {
    serve(64, refill);
    REQUIRE(verdict() == "note costly-refresh");
    CHECK_FALSE(contains(text(), "never changes"));
  }
  SUBCASE("small") {
    serve(2, refill);
    CHECK(verdict().empty());
  }
}

REFRESHING("copies that a graph does not cause are quiet") {
  int round = 0;
  SUBCASE("an upload") {
    serve(
        64, [&](Buffer target, Buffer source) { issue(copy(target, source)); }, MemoryKind::kPinned);
  }
  SUBCASE("a reload now and then") {
    serve(64, [&](Buffer target, Buffer source) {
      if (++round % 2 == 0) issue(copy(target, source));
    });
  }
  SUBCASE("a copy out of the graph's buffer") {
    serve(64, [&](Buffer target, Buffer source) { issue(copy(source, target)); });
  }
  SUBCASE("a template that is then patched") {
    serve(2, [&](Buffer target, Buffer source) {
      issue(copy(target, source), {}, cause), issue(memset(target.part(0, 4)));
    });
  }
  SUBCASE("one that undoes other work") {
    serve(2, [&](Buffer target, Buffer source) {
      issue(memset(target.part(0, 4))), issue(copy(target, source), {}, cause);
    });
  }
  SUBCASE("a reset of what the graph writes") {
    const Buffer state = allocate(2 << 20), initial = allocate(2 << 20), result = allocate(2 << 20);
    const ExecHandle exec = instantiate(capture([&] { issue(copy(result, state)), issue(memset(state)); }));
    for (; round < 6; ++round) issue(copy(state, initial)), launch(exec);
  }
  CHECK(verdict().empty());
}

}  // namespace graphlint::test
