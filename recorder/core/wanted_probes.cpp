#include "recorder/core/wanted_probes.h"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "recorder/core/lookup.h"
#include "trace/events/raw_log.h"

namespace graphlint::recorder {

const std::vector<events::Probe>& wanted_probes() {
  static Lookup<std::vector<events::Probe>> found;
  return found.get([] {
    const char* names = getenv(events::kProbesVariable);
    const std::string list = "," + std::string(names != nullptr ? names : "") + ",";
    std::vector<events::Probe> probes;
    for (std::size_t index = 0; index < events::kProbeNames.size(); ++index) {
      if (list.find("," + std::string(events::kProbeNames.at(index)) + ",") != std::string::npos)
        probes.push_back(static_cast<events::Probe>(index));
    }
    return probes;
  });
}

bool is_wanted(events::Probe probe) { return std::ranges::count(wanted_probes(), probe) != 0; }

}  // namespace graphlint::recorder
