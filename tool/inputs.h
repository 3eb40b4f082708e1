// Checks whatever the user named: traces, raw logs, NVIDIA's dumps, or folders of them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analyzers/analysis.h"
#include "tool/input_list.h"
#include "tool/settings.h"

namespace graphlint::tool {

using analyzers::KeepGraphs;

// Several inputs are checked in parallel. What was skipped becomes a blind spot.
analyzers::Analysis analyze_inputs(const InputList& list, const Settings& settings, KeepGraphs keep);

analyzers::Analysis analyze_open_trace(trace::InputFile& file, const Settings& settings, KeepGraphs keep);

// For the commands that show graphs and give no verdict. An empty `input` is kDefaultTrace.
analyzers::Analysis read_graphs(const std::string& input, const Settings& settings);

// Numbers start again in each file of a folder. Throws if there is none; `input` is what was analysed.
std::vector<const analyzers::GraphRecord*> graphs_numbered(std::uint32_t number, const analyzers::Analysis& analysis,
                                                           const std::string& input);

// Also throws if there are several.
const analyzers::GraphRecord& graph_numbered(std::uint32_t number, const analyzers::Analysis& analysis,
                                             const std::string& input);

}  // namespace graphlint::tool
