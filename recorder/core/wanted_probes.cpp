#include "recorder/core/wanted_probes.h"

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "recorder/core/lookup.h"
#include "recorder/core/variables.h"
#include "trace/events/raw_log.h"

namespace graphlint::recorder {
namespace {

WantedProbes read_environment() {
  const char* names = getenv(events::kProbesVariable);
  const std::string list = "," + std::string(names != nullptr ? names : "") + ",";
  WantedProbes wanted;
  for (std::size_t index = 0; index < events::kProbeNames.size(); ++index) {
    if (list.find("," + std::string(events::kProbeNames.at(index)) + ",") == std::string::npos) continue;
    wanted.list.push_back(static_cast<events::Probe>(index));
    wanted.bits |= 1U << index;
  }
  if (const char* range = getenv(events::kProbeLaunchesVariable)) {
    std::sscanf(range, "%" SCNu64 "-%" SCNu64, &wanted.first_launch, &wanted.last_launch);
    wanted.last_measured_launch = wanted.last_launch;
  }
  wanted.fingerprint_bytes = bytes_in_variable(events::kValuesBudgetVariable).value_or(wanted.fingerprint_bytes);
  return wanted;
}

}  // namespace

const WantedProbes& wanted_probes() {
  static Lookup<WantedProbes> found;
  return found.get(read_environment);
}

}  // namespace graphlint::recorder
