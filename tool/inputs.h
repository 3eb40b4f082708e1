// Checks whatever the user named: traces, raw logs, NVIDIA's dumps, or folders of them.
#pragma once

#include <vector>

#include "analyzers/analysis.h"
#include "tool/settings.h"

namespace graphlint::tool {

enum class KeepGraphs : bool { kNo, kYes };

// With no paths it reads kDefaultTrace. Several inputs are checked in parallel and merged in the order given.
analyzers::Analysis analyze_inputs(const std::vector<trace::Path>& paths, const Settings& settings, KeepGraphs keep);

}  // namespace graphlint::tool
