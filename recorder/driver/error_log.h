// The driver's own words for why a call failed, which CUDA 12.9 and newer keep in a log.
#pragma once

#include <cuda.h>

#include <string>
#include <string_view>

namespace graphlint::recorder {

// For the call that has just failed on this thread. Empty if the log does not certainly speak of it.
std::string reason_for_failure(std::string_view entry_point, CUresult result);

}  // namespace graphlint::recorder
