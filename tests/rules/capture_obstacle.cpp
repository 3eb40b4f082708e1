#include "analyzers/display.h"
#include "tests/rules/story.h"

namespace graphlint::test {
namespace {

struct Stepping : Scenario {
  Stepping() : Scenario(nullptr, false, {}, {}, "iterate") {}

  void repeat(const std::function<void(std::uint64_t)>& step, std::uint64_t calls = 6, Line line = {}) {
    for (std::uint64_t number = 1; number <= calls; ++number) {
      write(events::StepBegan{call("", line).stack, true});
      step(number);
      write(events::StepEnded{9000 / number, 1000 / number});
    }
  }

  // relax(int*, int), or with a struct in place of the number.
  void relax(Buffer field, std::uint64_t number, std::uint64_t blocks = 1, Line line = {}, bool is_member = false) {
    const events::KernelId id = is_member ? kernel("relax", {writes(field), {0, "6Params"}}).kernel : with_number;
    write(events::KernelLaunched{call("cuLaunchKernel", line),
                                 stream,
                                 id,
                                 {{0, field.address}},
                                 {static_cast<std::uint32_t>(blocks)},
                                 {},
                                 0,
                                 {{8, number}}});
  }

  // An operator that makes a result with the shape of its input.
  View apply(const std::string& op, const View& self, const std::vector<NamedNumber>& numbers = {}, Line line = {}) {
    framework.enter(op, {input("self", self)}, numbers);
    View result{new_block(line), self.sizes};
    issue(kernel("elementwise", {in_struct(self.buffer), in_struct(result.buffer)}), {}, line);
    framework.leave({result});
    return result;
  }

  void read_back(const std::string& op, const View& self, Line line = {}) {
    framework.enter(op, {input("self", self)});
    issue(copy(pinned.part(0, 4), self.buffer.part(0, 4)), {}, line);
    wait_here(line);
    framework.leave();
  }

  Buffer new_block(Line line = {}) { return block(segment.part(512 * blocks_used++, 512), 0, line); }

  // "read-back 9000; "
  std::string obstacles() {
    std::string all;
    for (const analyzers::Finding& finding : all_findings())
      all += std::string(finding.variety) + " " + std::to_string(finding.call.location()->line) + "; ";
    return all;
  }

  Buffer in = allocate(), out = allocate(), pinned = allocate(1000, MemoryKind::kPinned), segment = allocate(1 << 20);
  Buffer pageable{0x5500, 4};
  std::uint64_t blocks_used = 0;
  Operation step = kernel("step", {reads(in), writes(out)});
  events::KernelId with_number =
      plain_kernel("relax", {0, 0}, {{"field", "*i32", Direction::kReadWrite}, {"round", "i32"}}).kernel;
  Framework framework{*this};
  Line cause{9000}, other{9001};
};

#define STEPPING(title) TEST_CASE_FIXTURE(Stepping, title)

}  // namespace

STEPPING("each call that a capture would refuse is an error at its line") {
  std::function<void()> refused;
  std::string kind;
  const auto is = [&](const char* expected, std::function<void()> work) { kind = expected, refused = std::move(work); };
  SUBCASE("a wait") {
    is("wait", [&] { wait_here(cause); });
  }
  SUBCASE("a query") {
    is("wait", [&] { wait_here(cause, "cuEventQuery"); });
  }
  SUBCASE("a blocking download") {
    is("read-back", [&] { copy_synchronously(pinned, out, cause); });
  }
  SUBCASE("a download to pageable memory") {
    is("read-back", [&] { issue(copy(pageable, out.part(0, 4)), {}, cause); });
  }
  SUBCASE("a download and its wait") {
    is("read-back", [&] { issue(copy(pinned, out), {}, cause), wait_here(cause); });
  }
  SUBCASE("a wait for an earlier line's download") {
    is("wait", [&] { issue(copy(pinned, out)), wait_here(cause); });
  }
  SUBCASE("a pageable upload") {
    is("pageable upload", [&] { copy_synchronously(in.part(0, 4), pageable, cause); });
  }
  SUBCASE("a blocking copy on the device") {
    is("blocking copy", [&] { copy_synchronously(in, out, cause); });
  }
  SUBCASE("an upload and its wait") {
    is("blocking copy", [&] { issue(copy(in, pinned), {}, cause), wait_here(cause); });
  }
  SUBCASE("the legacy stream") {
    is("legacy stream", [&] { issue(step, kLegacy, cause); });
  }
  SUBCASE("an allocation") {
    is("allocation", [&] { free(allocate(1000, MemoryKind::kDevice, cause), {}, cause); });
  }
  SUBCASE("a graph's launch") {
    is("graph launch", [&, exec = graph_of(step)] { launch(exec, {}, cause); });
  }
  repeat([&](std::uint64_t /*number*/) { issue(step), refused(); });
  CHECK(obstacles() == kind + " 9000; ");
  CHECK(verdict() == "error capture-obstacle");
}

STEPPING("a step with only what can be captured is quiet, whatever happens round it") {
  const StreamHandle side = new_stream();
  for (int round = 0; round < 6; ++round) {
    copy_synchronously(in.part(0, 4), pageable);
    repeat(
        [&](std::uint64_t /*number*/) {
          issue(copy(in, pinned));
          wait(side, stream), issue(step, side), wait(stream, side);
          const Buffer scratch = allocate(1000, MemoryKind::kStreamOrdered);
          relax(scratch, 7), free(scratch, stream);
          switch_thread(2), wait_here(), issue(kernel("load", {}), kLegacy), switch_thread(1);
          issue(copy(pinned, out));
        },
        1, round < 3 ? cause : other);
    wait_here();
  }
  CHECK(verdict().empty());
  const analyzers::Totals totals = totals_of(finish());
  CHECK(totals.step_calls == 6);
  CHECK(totals.why_empty.empty());
  CHECK(totals.blind_spots.empty());
}

STEPPING("what changes between calls is a warning at its line") {
  std::function<void(std::uint64_t)> changing;
  std::string kind;
  const auto is = [&](const char* expected, decltype(changing) work) { kind = expected, changing = std::move(work); };
  SUBCASE("a number") {
    is("number", [&](auto number) { relax(out, number * number, 1, cause); });
  }
  SUBCASE("a number with its grid") {
    is("number", [&](auto number) { relax(out, number, number, cause); });
  }
  SUBCASE("a counter in a struct") {
    is("number", [&](auto number) { relax(out, number, 1, cause, true); });
  }
  SUBCASE("a grid") {
    is("shape", [&](auto number) { relax(out, 1, number, cause); });
  }
  SUBCASE("a copy's size") {
    is("shape", [&](auto number) { issue(copy(out.part(0, number), in.part(0, number)), {}, cause); });
  }
  SUBCASE("an offset") {
    is("offset", [&](auto number) { relax(out.part(4 * number, 4), 1, 1, cause); });
  }
  SUBCASE("two buffers in turn") {
    is("input", [&](auto number) { relax(number % 2 != 0 ? in : out, 1, 1, cause); });
  }
  SUBCASE("a branch") {
    is("control flow", [&](auto number) {
      if (number % 3 == 0) relax(out, 1, 1, cause);
    });
  }
  SUBCASE("an if and its else") {
    is("control flow", [&](auto number) { relax(out, 1, 1, number % 2 == 0 && number > 2 ? cause : other); });
  }
  SUBCASE("a loop's length") {
    is("control flow", [&](auto number) {
      while (number-- != 0) relax(out, 1, 1, cause), relax(in, 1, 1, other);
    });
  }
  SUBCASE("an asynchronous upload of a local") {
    is("host source", [&](auto /*number*/) { issue(copy(in.part(0, 4), pageable), {}, cause); });
  }
  repeat([&](std::uint64_t number) { issue(step), changing(number), issue(kernel("finish", {})); });
  CHECK(obstacles() == kind + " 9000; ");
  CHECK(verdict() == "warning capture-obstacle");
}

STEPPING("a struct's word that changes at random may be padding") {
  const auto at_random = [](std::uint64_t number) { return number * number * 7919 % 250; };
  SUBCASE("in a large one") {
    repeat([&](std::uint64_t number) { relax(out, at_random(number), 1, cause, true); });
  }
  SUBCASE("or the byte of an empty functor") {
    write(events::KernelDefined{"_Z5applyPi6Negate", events::ModuleHandle{1}, {{0, 8}, {8, 1}}});
    with_number = events::KernelId{static_cast<std::uint32_t>(with_number) + 1};
    repeat([&](std::uint64_t number) { relax(out, at_random(number)); });
  }
  CHECK(verdict().empty());
}

STEPPING("streams must fork from the step's, and join it") {
  const StreamHandle side = new_stream();
  const Operation prefetch = kernel("prefetch", {});
  std::string expected;
  std::function<void()> work;
  SUBCASE("an earlier event") {
    expected = "outside event 9000; ", work = [&, event = record(side)] { wait(stream, event, cause); };
  }
  SUBCASE("a prefetcher's stream") {
    expected = "outside event 9000; ", work = [&] { wait(stream, side, cause); };
  }
  SUBCASE("no fork") {
    expected = "unforked work 9000; ", work = [&] { issue(prefetch, side, cause); };
  }
  SUBCASE("no join") {
    expected = "unjoined stream 9000; ", work = [&] { wait(side, stream), issue(prefetch, side, cause); };
  }
  SUBCASE("both, with most of the work in the fork") {
    work = [&] {
      wait(side, stream), issue(prefetch, side), issue(prefetch, side), issue(prefetch, side), wait(stream, side);
    };
  }
  SUBCASE("a join through another fork") {
    work = [&, third = new_stream()] {
      wait(side, stream), issue(prefetch, side), wait(third, side), wait(stream, third);
    };
  }
  repeat([&](std::uint64_t /*number*/) { work(), issue(step), issue(step); });
  CHECK(obstacles() == expected);
}

STEPPING("another type and another order are changes too") {
  const View x{new_block()};
  SUBCASE("a type") {
    repeat([&](std::uint64_t number) {
      apply("aten::neg", {x.buffer, {}, {}, number % 2 == 0 ? "float32" : "int32"}, {}, cause);
    });
    CHECK(obstacles() == "shape 9000; ");
  }
  SUBCASE("an order") {
    repeat([&](std::uint64_t number) {
      for (std::uint64_t turn = number; turn < number + 2; ++turn) relax(out, 1, 1, turn % 2 == 0 ? cause : other);
    });
    CHECK(obstacles() == "control flow 9000; ");
  }
}

STEPPING("one change does not hide another") {
  const View x{new_block()};
  const auto rate = [](std::uint64_t number) {
    return std::vector<NamedNumber>{{"other", 1.0 / static_cast<double>(number)}};
  };
  SUBCASE("an offset into a result whose values change") {
    repeat([&](std::uint64_t number) {
      const View scaled = apply("aten::div", x, rate(number), cause);
      apply("aten::neg", {scaled.buffer.part(4 * number, 4)}, {}, other);
    });
    CHECK(obstacles() == "number 9000; offset 9001; ");
  }
  SUBCASE("a rate, in work whose shapes change") {
    repeat([&](std::uint64_t number) {
      apply("aten::div", apply("aten::neg", {x.buffer, {number}}, {}, cause), rate(number), other);
    });
    CHECK(obstacles() == "shape 9000; number 9001; ");
  }
  SUBCASE("a rate, in work that only some calls have") {
    repeat([&](std::uint64_t number) {
      issue(step);
      if (number % 2 == 0) apply("aten::neg", x, {}, cause), apply("aten::div", x, rate(number), other);
    });
    CHECK(obstacles() == "control flow 9000; number 9001; ");
  }
  SUBCASE("but a count explains the size of its result") {
    repeat([&](std::uint64_t number) {
      const View top = apply("aten::topk", x, {{"k", static_cast<double>(number), true}}, cause);
      apply("aten::neg", {top.buffer, {number}});
    });
    CHECK(obstacles() == "number 9000; ");
  }
}

STEPPING("calls that skip all the work are a branch") {
  repeat(
      [&](std::uint64_t number) {
        if (number % 2 == 0) issue(step, {}, cause);
      },
      12);
  CHECK(obstacles() == "control flow 9000; ");
}

STEPPING("a note is not lost behind another kind of obstacle at its line") {
  repeat([&](std::uint64_t number) {
    relax(in, number, 1, cause);
    if (number == 1) wait_here(cause);
  });
  REQUIRE(verdict() == "warning capture-obstacle");
  CHECK(contains(analyzers::shown_by_default(all_findings()).at(0).details.at(0).text,
                 "also here, only a note: iterate sets things up"));
}

STEPPING("a wait behind a test for a capture is a note") {
  const auto frame = [](const std::string& file, std::uint32_t line) {
    return events::FrameDefined{
        .language = events::Language::kPython, .function = "f", .file = file, .line = line, .function_line = 1};
  };
  const events::FrameDefined query = frame("/site-packages/torch/cuda/graphs.py", 5);
  std::vector<events::FrameDefined> asker{query, frame("app.py", 8999)};
  std::string expected = "error capture-obstacle";
  SUBCASE("if the user's code has just asked") { expected = "note capture-obstacle"; }
  SUBCASE("not if that was long ago") { asker.back().line = 8900; }
  SUBCASE("nor if the framework asked") {
    asker.insert(asker.begin() + 1, frame("/site-packages/torch/optim/optimizer.py", 5));
  }
  repeat([&](std::uint64_t /*number*/) {
    issue(step);
    call_from(asker), write(events::CaptureAsked{call("").stack});
    call_from({frame("app.py", 9000)}), wait_here(), call_from({});
  });
  CHECK(verdict() == expected);
}

STEPPING("a new input at the old address still needs a static buffer, and is named once") {
  for (int round = 0; round < 4; ++round) {
    const View batch{block(segment.part(1 << 19, 512))};
    repeat([&](std::uint64_t /*number*/) { apply("aten::tanh", batch, {}, cause), apply("aten::neg", batch); }, 1);
    free(batch.buffer);
  }
  CHECK(obstacles() == "input 9000; ");
}

STEPPING("a result that the next call reads is state") {
  View hidden{new_block()};
  repeat([&](std::uint64_t /*number*/) { hidden = apply("aten::tanh", hidden, {}, cause); });
  CHECK(obstacles() == "state 9000; ");
}

STEPPING("a shape is named where it begins to change, and a second cause is too") {
  const Buffer cache = new_block();
  repeat([&](std::uint64_t number) {
    const View scores = apply("aten::mm", {cache, {number + 1, 4}}, {}, cause);
    apply("aten::div", apply("aten::softmax", scores), {{"other", static_cast<double>(number + 1), true}});
    apply("aten::neg", {new_block(), {number * number + 20}}, {}, other);
  });
  CHECK(obstacles() == "shape 9000; shape 9001; ");
  CHECK(contains(text(), "`self` of aten::mm is float32["));
}

STEPPING("work that varies because of a read-back belongs to it") {
  const View x{new_block()}, flag{new_block(), {}, {}, "bool"};
  const auto unsteady = [](std::uint64_t number) { return number * number * 7 % 11 + 1; };
  SUBCASE("a branch") {
    repeat([&](std::uint64_t number) {
      read_back("aten::_local_scalar_dense", flag, cause);
      if (number % 2 == 0) apply("aten::neg", x);
    });
    CHECK(obstacles() == "read-back 9000; ");
    CHECK(contains(text(), "after it, at app.cu"));
  }
  SUBCASE("a loop until it says so") {
    repeat([&](std::uint64_t number) {
      for (std::uint64_t round = 0; round < unsteady(number); ++round)
        apply("aten::neg", x), read_back("aten::_local_scalar_dense", flag, cause);
    });
    CHECK(obstacles() == "read-back 9000; ");
  }
  SUBCASE("a count, in every kernel that gets it") {
    repeat([&](std::uint64_t number) {
      copy_synchronously(pageable, out.part(0, 4), cause);
      relax(out, unsteady(number)), issue(step);
      relax(in, unsteady(number));
    });
    CHECK(obstacles() == "read-back 9000; ");
  }
  SUBCASE("the shapes behind a mask") {
    repeat([&](std::uint64_t number) {
      read_back("aten::nonzero", flag, cause);
      View picked = apply("aten::index", x, {}, cause);
      picked.sizes = {unsteady(number)};
      apply("aten::neg", apply("aten::relu", picked));
      apply("aten::fill", {new_block(), {unsteady(number), 4}});
    });
    CHECK(obstacles() == "shape from data 9000; ");
  }
}

STEPPING("a read-back does not hide the host's own counter, nor a number behind a flag") {
  const View flag{new_block(), {}, {}, "bool"};
  SUBCASE("a counter") {
    repeat([&](std::uint64_t number) {
      copy_synchronously(pageable, out.part(0, 4), cause), relax(out, number, 1, other);
    });
  }
  SUBCASE("a flag") {
    repeat([&](std::uint64_t number) {
      read_back("aten::_local_scalar_dense", flag, cause), relax(out, number * number, 1, other);
    });
  }
  CHECK(obstacles() == "read-back 9000; number 9001; ");
}

STEPPING("a backward pass on another thread is part of the step, and inherits its changes") {
  const View x{new_block()};
  const auto backward = [&](const std::function<void()>& work) {
    switch_thread(2);
    call_from({{.function = "torch::autograd::Engine::evaluate_function", .module = "libtorch_cpu.so"},
               {.function = "main", .file = "app.cu", .line = 9001, .module = "app"}});
    work();
    call_from({});
    switch_thread(1);
  };
  repeat([&](std::uint64_t number) {
    const NamedNumber temperature{"other", 1.0 / static_cast<double>(number)};
    apply("aten::div", x, {temperature}, cause);
    backward([&] { apply("aten::div", x, {temperature}), wait_here(); });
  });
  CHECK(obstacles() == "wait 9001; number 9000; ");
}

STEPPING("the lines of a library of models are named behind the user's") {
  const auto from_library = [&](std::uint32_t line) {
    call_from({{.language = events::Language::kPython,
                .function = "forward",
                .file = "/site-packages/transformers/llama.py",
                .line = line},
               {.language = events::Language::kPython, .function = "main", .file = "app.py", .line = 9000}});
    return call("").stack;
  };
  const events::StackId mask = from_library(10), cache = from_library(20);
  call_from({});
  repeat([&](std::uint64_t number) {
    call_again_from(mask), relax(out, number);
    call_again_from(cache), relax(in, number * number);
    call_from({});
  });
  CHECK(obstacles() == "number 9000; ");
  CHECK(contains(text(), "(llama.py:10)"));
  CHECK(contains(text(), "likewise, relax gets 4 as `round`, and then 9 (llama.py:20)"));
}

STEPPING("set-up in the first call is one note") {
  repeat([&](std::uint64_t number) {
    if (number == 1) allocate(1000, MemoryKind::kDevice, cause), issue(memset(in), {}, other);
    relax(out, number == 1 ? 100 : 1);
  });
  REQUIRE(verdict() == "note capture-obstacle");
  CHECK(line() == cause.number);
  CHECK(contains(text(), "also at app.cu:9001"));
}

STEPPING("so is a compiler's tuning in the second") {
  repeat([&](std::uint64_t number) {
    if (number == 2) issue(step, {}, cause), wait_here(cause);
    relax(out, 1);
  });
  REQUIRE(verdict() == "note capture-obstacle");
  CHECK(contains(text(), "at least 2 times"));
}

STEPPING("an extension that ignores the current stream shows once that is not the legacy one") {
  const events::FrameDefined python{
      .language = events::Language::kPython, .function = "main", .file = "app.py", .line = 1};
  call_from({{.function = "at::native::add", .module = "libtorch_cuda.so"}, python});
  const events::StackId own = call("").stack;
  call_from({{.function = "thrust::fill", .module = "extension.so"},
             {.function = "launch", .file = "extension.cu", .line = 9000, .module = "extension.so"},
             python});
  const events::StackId extension = call("").stack;
  const auto run = [&](StreamHandle first, StreamHandle current, StreamHandle extensions) {
    repeat([&](std::uint64_t /*number*/) {
      call_again_from(own), issue(step, first), issue(step, current);
      call_again_from(extension), issue(step, extensions);
    });
  };
  SUBCASE("in another stream") {
    run(stream, stream, kLegacy);
    CHECK(obstacles() == "legacy stream 9000; ");
  }
  SUBCASE("if it follows that") {
    run(stream, stream, stream);
    CHECK(verdict().empty());
    CHECK(totals_of(finish()).blind_spots.empty());
  }
  SUBCASE("in the legacy stream, even after a prefetch in another") {
    run(stream, kLegacy, kLegacy);
    CHECK(obstacles() == "unforked work 1; ");
    CHECK(contains(*totals_of(finish()).blind_spots.begin(), "extensions use the current stream"));
  }
}

STEPPING("what a framework or a library does otherwise in a capture is no obstacle") {
  const View x{new_block()};
  const auto from = [&](const std::string& function, const std::string& module) {
    call_from(
        {{.function = function, .module = module}, {.function = "main", .file = "app.cu", .line = 1, .module = "app"}});
  };
  repeat([&](std::uint64_t number) {
    apply("aten::_efficient_attention_backward", x, {{"philox_offset", 4.0 * static_cast<double>(number), true}});
    from("c10::cuda::CUDACachingAllocator::Native::NativeCachingAllocator::malloc", "libc10_cuda.so");
    wait_here({}, "cuEventQuery"), allocate();
    from("cublasGemmBatchedEx", "libcublas.so.13");
    wait_here({}, "cuEventQuery"), issue(copy(in.part(0, 4), pageable));
    call_from({});
  });
  CHECK(verdict().empty());
}

STEPPING("a wait in every third call is no set-up") {
  repeat([&](std::uint64_t number) {
    issue(step);
    if (number % 3 == 1) wait_here(cause);
  });
  CHECK(obstacles() == "wait 9000; ");
  CHECK(contains(text(), "in 2 of 6 calls"));
}

STEPPING("two kinds at one line are two faults, shown together with the fix for each") {
  repeat([&](std::uint64_t number) { relax(out, number, 1, cause), wait_here(cause); });
  CHECK(obstacles() == "wait 9000; number 9000; ");
  REQUIRE(verdict() == "error capture-obstacle");
  CHECK(contains(text(), "keep the number in device memory"));
}

STEPPING("too few calls are said, and what they show is still reported") {
  repeat([&](std::uint64_t /*number*/) { issue(step), wait_here(cause); }, 1);
  CHECK(verdict() == "error capture-obstacle");
  CHECK(contains(*totals_of(finish()).blind_spots.begin(), "which takes three"));
}

STEPPING("a call that the end cuts short is no other path") {
  repeat([&](std::uint64_t /*number*/) { issue(step), relax(out, 1); });
  write(events::StepBegan{});
  issue(step);
  CHECK(verdict().empty());
}

STEPPING("the cost of a step is that of its median call, without the first") {
  repeat(
      [&](std::uint64_t number) {
        for (int launch = 0; launch < (number == 1 ? 50 : 3); ++launch) issue(step);
      },
      4);
  const model::ProcessFacts::StepFacts& facts = finish().processes.at(0).step;
  CHECK(std::tuple(facts.calls, facts.launches, facts.nanoseconds, facts.waiting_nanoseconds) ==
        std::tuple(4, 3, 3000, 333));
}

STEPPING("a step that never launches work is nothing to check, even beside graphs") {
  launch(graph_of(step));
  SUBCASE("since it never ran") {
    CHECK(contains(totals_of(finish()).why_empty, "no Python function or NVTX range named iterate"));
  }
  SUBCASE("although it ran") {
    repeat([](std::uint64_t /*number*/) {});
    CHECK(contains(totals_of(finish()).why_empty, "iterate ran, but launched no work"));
  }
}

}  // namespace graphlint::test
