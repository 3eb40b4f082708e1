// The test that pytest is running. It says so in the environment, which a test's own children inherit.
#pragma once

#include "trace/events/events.h"

namespace graphlint::recorder {

constexpr const char* kRunningTestVariable = "PYTEST_CURRENT_TEST";

namespace locked {
// What to log, or null if the test is the same as at the last call.
const events::TestEntered* change_of_test();
}  // namespace locked

}  // namespace graphlint::recorder
