#include "report/ignore_comments.h"

#include <algorithm>
#include <sstream>

namespace graphlint::report {

std::vector<std::string> ignored_rules_in(std::string_view line) {
  constexpr std::string_view kMarker = "graphlint:ignore[";
  std::vector<std::string> names;
  if (line.find("graphlint") == std::string_view::npos) return names;
  std::string code(line);
  std::erase_if(code, [](char letter) { return letter == ' ' || letter == '\t'; });
  const std::size_t comment = std::min({code.find("//"), code.find("/*"), code.find('#')});
  for (std::size_t at = code.find(kMarker, comment); at != std::string::npos; at = code.find(kMarker, at)) {
    at += kMarker.size();
    const std::size_t end = code.find(']', at);
    if (end == std::string::npos) break;
    std::istringstream rules(code.substr(at, end - at));
    for (std::string name; std::getline(rules, name, ',');) names.push_back(name);
    at = end;
  }
  return names;
}

}  // namespace graphlint::report
