// Decides, from its name alone, whether an entry point that the table lacks could hide something from the rules.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace graphlint::recorder {

inline bool concerns_graphs(std::string_view name) {
  const auto has_any = [name](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts,
                               [name](std::string_view part) { return name.find(part) != std::string_view::npos; });
  };
  if (!name.starts_with("cu") || name.size() < 3 || name[2] < 'A' || name[2] > 'Z') return false;
  if (has_any({"Get", "Find", "IsCapturing", "CaptureMode", "DebugDot", "Graphics", "GraphMemAttribute"})) return false;
  return has_any({"Graph", "Capture", "capture", "cuLaunch", "cuMemcpy", "cuMemset", "cuMemAlloc", "cuMemFree",
                  "Synchronize", "cuStreamWait", "cuEventRecord"});
}

// Then the work that follows is taken for eager work, and the graph for what it was before.
inline bool captures_into_graph(std::string_view name) {
  return name.find("apture") != std::string_view::npos && name.find("Graph") != std::string_view::npos;
}

}  // namespace graphlint::recorder
