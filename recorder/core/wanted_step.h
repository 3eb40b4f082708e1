// The step that the user would like to capture.
#pragma once

#include <cstdlib>
#include <string>

#include "recorder/core/lookup.h"
#include "trace/events/raw_log.h"

namespace graphlint::recorder {

// Empty if there is none.
inline const std::string& wanted_step() {
  static Lookup<std::string> found;
  return found.get([] {
    const char* name = getenv(events::kStepVariable);
    return std::string(name != nullptr ? name : "");
  });
}

}  // namespace graphlint::recorder
