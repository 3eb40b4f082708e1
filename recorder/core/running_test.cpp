#include "recorder/core/running_test.h"

#include <cstdlib>
#include <string_view>

#include "recorder/core/process_state.h"
#include "trace/events/raw_log.h"

namespace graphlint::recorder {
namespace {

struct LoggedTest {
  events::TestEntered event;
  bool is_ending = false;
};

std::string_view value_of(const char* variable) {
  const char* value = getenv(variable);
  return value != nullptr ? value : "";
}

}  // namespace

const events::TestEntered* locked::change_of_test() {
  constexpr std::size_t kLongest = events::TestEntered::kLongestText;
  LoggedTest& logged = process_state<LoggedTest>();
  const std::string_view value = value_of(kRunningTestVariable);  // as in "test_a.py::test_b[1] (call)"
  // A test that clears the environment is still running.
  if (value.empty() && !logged.is_ending) return nullptr;
  logged.is_ending = value.ends_with(" (teardown)");
  const std::string_view test = value.substr(0, value.rfind(" (")).substr(0, kLongest);
  if (test == logged.event.test) return nullptr;
  logged.event = {std::string(test),
                  std::string(value_of(events::kAllowedRulesVariable).substr(0, test.empty() ? 0 : kLongest))};
  return &logged.event;
}

}  // namespace graphlint::recorder
