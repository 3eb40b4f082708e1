// What the writers of JSON share.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "report/baseline.h"

namespace graphlint::report {

using Json = nlohmann::ordered_json;

// Indented, and in ASCII, so that printing the file cannot steer a terminal or a CI runner.
std::string file_text_of(const Json& json);

// Reports and baseline files list entries in the same form.
Json entries_as_json(const Baseline& baseline);

}  // namespace graphlint::report
