// The scenario that each rule's tests start from. Each file here tests the rule of the same name.
#pragma once

#include <doctest/doctest.h>

#include "tests/support/files.h"
#include "tests/support/operators.h"

namespace graphlint::test {

using Status = events::CallFailed::CaptureState::Status;

struct Story : Scenario {
  Buffer in = allocate(), out = allocate();
  Operation step = kernel("step", {reads(in), writes(out)});
  Framework framework{*this};
};

#define STORY(title) TEST_CASE_FIXTURE(Story, title)

// With --probe progress, and a graph in which `make` fills what `use` reads.
struct ProbedStory : Scenario {
  static constexpr std::uint32_t kMake = 0, kUse = 1;

  ProbedStory() : Scenario(nullptr, false, {events::Probe::kProgress}) {
    std::vector<NodeHandle> nodes;
    exec = instantiate(capture([&] {
      nodes.push_back(issue(kernel("make", {writes(table)})));
      nodes.push_back(issue(kernel("use", {reads(table), reads(ids)}), {}, use_line));
    }));
    write(events::MarkersAdded{events::MarkersId{1}, exec, 0, nodes});
  }

  void see(std::uint64_t launch, const std::vector<std::uint32_t>& running, std::uint32_t seconds = 0) {
    write(events::ProgressSeen{events::MarkersId{1}, launch, running, seconds});
  }
  void fault() { fail({.role = CallRole::kSynchronize, .result = Result::kLaunchFailed}); }

  Buffer table = allocate(), ids = allocate();
  Line use_line{9000};
  ExecHandle exec{};
};

#define PROBED_STORY(title) TEST_CASE_FIXTURE(ProbedStory, title)

}  // namespace graphlint::test
