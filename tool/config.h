// Reads graphlint.toml.
#pragma once

#include "model/user_code.h"
#include "report/policy.h"
#include "trace/files.h"

namespace graphlint::tool {

struct Config {
  report::Policy policy;
  model::UserCode user_code;
};

// A mistake is an error with its line, never ignored: a misspelt key could otherwise open the gate.
Config read_config(const trace::Path& path);

}  // namespace graphlint::tool
