#include "tests/recorder/declarations.h"
#include "tests/recorder/pythons.h"

namespace graphlint::test {
namespace {

using Texts = std::vector<std::string>;

constexpr const char* kEarly = "slots:r out:w[] count:-";

Texts story_commands(const std::string& story) {
  Texts commands = python_commands("kernel_stories.py");
  for (std::string& command : commands) command += " " + story;
  return commands;
}

Texts declared_in(const Events& log) {
  Texts kernels;
  for (const auto& kernel : log.all<events::KernelDefined>()) kernels.push_back(spelled(kernel.declarations));
  return kernels;
}

void expect_declared(const Recording& recording, const std::string& story, const Texts& kernels) {
  for (const std::string& command : story_commands(story)) {
    CAPTURE(command);
    const Events log = recording.events_of(command);
    CHECK(declared_in(log) == kernels);
    CHECK(log.blind_spots() == "");
  }
}

}  // namespace

RECORDING("a kernel is declared by the Triton, Inductor or CuPy that loads it") {
  expect_declared(*this, "triton", {kEarly});
  expect_declared(*this, "inductor", {kEarly});
  expect_declared(*this, "cupy", {"x:r y:? n:-"});
}

RECORDING("a copy has the type of the array that it reads from, so that the values probe finds a NaN in it") {
  for (const std::string& command : story_commands("cupy_download")) {
    CAPTURE(command);
    run("env FAKE_REAL_MEMORY=1 " + command, "--probe values --no-check");
    const Events log(*this / "graphlint.trace");
    Texts types;
    for (const auto& seen : log.all<events::ValuesSeen>()) {
      const auto layout = static_cast<std::size_t>(seen.actions.at(0).operands.at(0).layout);
      types.push_back(log.all<events::LayoutDefined>().at(layout - 1).type);
    }
    CHECK(types == Texts{"float32", "float32", "float32", "bytes"});
  }
}

RECORDING("an old Triton's signature names the arguments, unless it has others too") {
  expect_declared(*this, "unnamed", {"source:r target:w", ":r :w"});
}

RECORDING("declarations fit only a kernel of their name, with enough parameters, while its module is loaded") {
  expect_declared(*this, "strangers", {"", "", ""});
  expect_declared(*this, "refused_unload", {kEarly});
}

RECORDING("a compiler that cannot be read is a blind spot, and the program goes on") {
  for (const std::string& command : story_commands("unreadable")) {
    CAPTURE(command);
    const Events log = events_of(command);
    CHECK(declared_in(log) == Texts{""});
    CHECK(contains(log.blind_spots(), "TTIR could not be read"));
    CHECK(contains(log.blind_spots(), "CuPy's compiler is not recognised"));
  }
}

RECORDING("a Triton kernel's freed input is an error, and an argument that it never uses is nothing") {
  for (const std::string& command : story_commands("freed_input")) {
    CAPTURE(command);
    const Outcome outcome = run(command);
    expect_finding(outcome, "stale-address", "input");
    expect(outcome, 1, "graphlint: 1 error");
  }
}

RECORDING("a declared integer is a host pointer only if the kernel is known to use it as one") {
  for (const std::string& command : story_commands("host_addresses")) {
    CAPTURE(command);
    const auto is_watched = [&](int argument) {
      return !events_of(command + " " + std::to_string(argument)).all<events::HostMemorySeen>().empty();
    };
    CHECK(is_watched(0));        // an integer that is loaded from
    CHECK(is_watched(2));        // a pointer whose use is unknown
    CHECK_FALSE(is_watched(3));  // an integer whose use is unknown
  }
}

}  // namespace graphlint::test
