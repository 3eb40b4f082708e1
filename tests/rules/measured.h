// Stories with --probe footprints. A test says what each kernel touched, as the probe would after a launch.
#pragma once

#include "tests/rules/story.h"

namespace graphlint::test {

using Footprint = events::KernelFootprint;
using Measured = events::MeasuredRange;

inline Measured read_of(Buffer bytes) { return {Measured::Use::kRead, bytes.address, bytes.size}; }
inline Measured write_to(Buffer bytes) { return {Measured::Use::kWrite, bytes.address, bytes.size}; }
inline Measured atomic_on(Buffer bytes) { return {Measured::Use::kAtomic, bytes.address, bytes.size}; }

inline Measured repeated(Measured first, std::uint64_t count, std::uint64_t pitch) {
  return {first.use, first.address, first.width, count, pitch};
}

inline Footprint touching(NodeHandle node, const std::vector<Measured>& ranges, events::CodeTraits code = {}) {
  return {.node = node, .code = code, .ranges = ranges};
}

constexpr events::CodeTraits kPolls{.has_polling_loads = true}, kFetches{.has_fetching_atomics = true},
    kCopiesTensors{.has_unseen_accesses = true};

struct MeasuredStory : Scenario {
  MeasuredStory() : Scenario(nullptr, false, {events::Probe::kFootprints}) {}

  void replay(ExecHandle exec, const std::vector<Footprint>& kernels, StreamHandle on = {}, Line line = {}) {
    launch(exec, on, line);
    write(events::FootprintsSeen{exec, kernels});
  }

  void run(const Operation& eager, const Footprint& footprint, StreamHandle on, Line line = {}) {
    issue(eager, on, line);
    write(events::FootprintsSeen{{}, {footprint}});
  }

  // Sets `node`.
  ExecHandle graph_with(const Operation& operation, Line line = {}) {
    return instantiate(capture([&] { node = issue(operation, {}, line); }, line), false, line);
  }

  Buffer array = allocate();
  Operation anywhere = kernel("anywhere", {writes(array)});
  NodeHandle node{};
};

#define MEASURED_STORY(title) TEST_CASE_FIXTURE(MeasuredStory, title)

}  // namespace graphlint::test
