// Output names that differ for each rank of a job, spelt as in NVIDIA's tools.
#pragma once

#include <string>
#include <string_view>

namespace graphlint::tool {

// Expands %p (process id), %h (host name), %q{VAR} (environment variable) and %%.
std::string expand_output_pattern(std::string_view pattern);

}  // namespace graphlint::tool
