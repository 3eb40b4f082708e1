// Checks whatever the user named: traces, raw logs, NVIDIA's dumps, or folders of them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analyzers/analysis.h"
#include "tool/settings.h"

namespace graphlint::tool {

enum class KeepGraphs : bool { kNo, kYes };

// With no paths it reads kDefaultTrace. Several inputs are checked in parallel and merged in the order given.
analyzers::Analysis analyze_inputs(const std::vector<trace::Path>& paths, const Settings& settings, KeepGraphs keep);

// Numbers start again in each file of a folder. Throws if there is none; `input` is what was analysed.
std::vector<const analyzers::GraphRecord*> graphs_numbered(std::uint32_t number, const analyzers::Analysis& analysis,
                                                           const std::string& input);

// Also throws if there are several.
const analyzers::GraphRecord& graph_numbered(std::uint32_t number, const analyzers::Analysis& analysis,
                                             const std::string& input);

}  // namespace graphlint::tool
