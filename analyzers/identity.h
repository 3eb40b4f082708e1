// What makes two places, or two findings, the same in any process of a run.
#pragma once

#include <string>
#include <vector>

#include "analyzers/finding.h"

namespace graphlint::analyzers {

// Equal for calls that a reader would see as the same place. `frame` is the call's location, or another of its frames.
std::string place_key(const model::Call& call, const model::Frame* frame);
inline std::string place_key(const model::Call& call) { return place_key(call, call.location()); }

// The line to fix and the user's frames above it, as far as `most`.
std::vector<const model::Frame*> callers_from_location(const model::Call& call, std::size_t most = SIZE_MAX);

// A helper that allocates is the same for many buffers, so its caller counts too.
inline std::vector<const model::Frame*> origin_of_buffer(const Finding& finding) {
  return callers_from_location(finding.buffer, 2);
}

// Its rule, its line and that line's callers, its buffer, its kernels, its graph's site and its test.
FindingKey key_of(const Finding& finding);

// Findings with the same one are shown as one.
std::string line_key(const Finding& finding);

}  // namespace graphlint::analyzers
