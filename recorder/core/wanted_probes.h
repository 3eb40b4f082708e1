// The probes that the user asked for.
#pragma once

#include <cstdint>
#include <vector>

#include "trace/events/types.h"

namespace graphlint::recorder {

struct WantedProbes {
  std::vector<events::Probe> list;
  unsigned bits = 0;  // the same, for the hot paths
  std::uint64_t first_launch = 1, last_launch = UINT64_MAX, last_measured_launch = 16;
  std::uint64_t fingerprint_bytes = std::uint64_t{256} << 20;
};

const WantedProbes& wanted_probes();

inline bool is_wanted(events::Probe probe) { return (wanted_probes().bits >> static_cast<unsigned>(probe) & 1U) != 0; }

}  // namespace graphlint::recorder
