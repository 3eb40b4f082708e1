#include "trace/outcomes.h"

#include <doctest/doctest.h>

#include <algorithm>

namespace graphlint::test {
namespace {

using events::CallFailed;
using events::GraphLaunched;
using events::Released;
using events::Switched;
using events::Synchronized;
using Kinds = std::vector<std::uint8_t>;

struct Filtered : trace::RecordSink {
  void record(std::uint8_t kind, events::Bytes /*payload*/) override {
    kinds.push_back(kind);
    if (kind == CallFailed::kKind) withdrawn.push_back(outcomes.withdrawn_kind());
  }
  void switch_to(std::uint32_t thread) { outcomes.write(Switched{events::ThreadId{thread}}); }

  trace::Outcomes outcomes{*this};
  Kinds kinds, withdrawn;
};

constexpr events::Call kFree{events::NameId{1}, events::StackId{1}};
const CallFailed kRefusedFree{kFree, events::CallRole::kRelease};

TEST_CASE_FIXTURE(Filtered, "two threads' calls are settled each by its own thread, and keep their order") {
  switch_to(1);
  outcomes.write(Released{kFree});
  switch_to(2);
  outcomes.write(Released{kFree});
  switch_to(1);
  outcomes.write(events::NameDefined{"CUDA_ERROR_INVALID_VALUE"});
  outcomes.write(kRefusedFree);
  switch_to(2);
  outcomes.write(Synchronized{});
  outcomes.write(kRefusedFree);
  CHECK(kinds == Kinds{Switched::kKind, Switched::kKind, Released::kKind, Switched::kKind, events::NameDefined::kKind,
                       CallFailed::kKind, Switched::kKind, Synchronized::kKind, CallFailed::kKind});
  CHECK(withdrawn == Kinds{Released::kKind, 0});
}

TEST_CASE_FIXTURE(Filtered, "values that a probe logs meanwhile do not settle a call") {
  outcomes.write(Released{kFree});
  outcomes.write(events::ValuesSeen{});
  outcomes.write(events::ValuesRepeated{});
  outcomes.write(kRefusedFree);
  CHECK(withdrawn == Kinds{Released::kKind});
}

TEST_CASE_FIXTURE(Filtered, "a launch that the program crashed in counts as made") {
  outcomes.write(GraphLaunched{kFree});
  CHECK(kinds.empty());
  outcomes.flush();
  CHECK(kinds == Kinds{GraphLaunched::kKind});
}

TEST_CASE_FIXTURE(Filtered,
                  "a thread that falls silent holds the others up only so long, and a late failure is named") {
  constexpr std::size_t kMany = 300'000;
  switch_to(1);
  outcomes.write(Released{kFree});
  switch_to(2);
  for (std::size_t count = 0; count < kMany; ++count) outcomes.write(Synchronized{});
  CHECK(kinds.size() == kMany + 3);
  switch_to(1);
  outcomes.write(kRefusedFree);
  CHECK(std::ranges::count(kinds, events::BlindSpot::kKind) == 1);
}

}  // namespace
}  // namespace graphlint::test
