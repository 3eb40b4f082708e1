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

}  // namespace graphlint::test
