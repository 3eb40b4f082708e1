#include "report/annotations.h"

#include <fmt/core.h>

#include "report/escape.h"
#include "report/place.h"
#include "report/wording.h"
#include "text/printable.h"

namespace graphlint::report {
namespace {

using analyzers::Level;

std::string encoded(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text::without_runner_commands(terminal_safe(text), "\\u005b")) {
    const bool is_special = special.find(letter) != std::string_view::npos;
    result += is_special ? fmt::format("%{:02X}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return result;
}

std::string annotation(Level level, std::string_view title, const Place& place, std::vector<std::string> lines) {
  constexpr std::string_view kSpecialInProperties = "%:,";
  std::string properties = "title=" + encoded(title, kSpecialInProperties);
  if (!place.file.empty()) properties += ",file=" + encoded(place.file, kSpecialInProperties);
  if (place.line != 0) properties += fmt::format(",line={}", place.line);
  if (place.column != 0) properties += fmt::format(",col={}", place.column);
  if (place.file.empty() && !place.function.empty()) lines.front() += ", in " + to_string(place);
  for (std::string& line : lines) line = encoded(line, "%");
  return fmt::format("::{} {}::{}\n", level == Level::kNote ? "notice" : name_of(level), properties,
                     join(lines, "%0A"));
}

// GitHub drops a step's annotations after the tenth of each level, without a word.
std::vector<std::string> within_limit(Level level, std::vector<std::string> annotations) {
  constexpr std::size_t kMostShown = 10;
  if (annotations.size() <= kMostShown) return annotations;
  const std::size_t hidden = annotations.size() - (kMostShown - 1);
  annotations.resize(kMostShown);
  annotations.back() =
      annotation(level, "graphlint", {}, {fmt::format("{} more {}s are in this step's log", hidden, name_of(level))});
  return annotations;
}

}  // namespace

std::string to_github_annotations(const Report& report) {
  const std::vector<Notice> notices = notices_of(report);
  std::string text;
  for (const Level level : {Level::kError, Level::kWarning, Level::kNote}) {
    std::vector<std::string> annotations;
    for (const analyzers::Finding& finding : report.analysis.findings) {
      if (finding.level != level) continue;
      annotations.push_back(annotation(level, fmt::format("graphlint {}", finding.rule->id),
                                       place_of(finding, report.sources), full_text_of(finding, report)));
    }
    for (const Notice& notice : notices) {
      if (notice.level == level) annotations.push_back(annotation(level, "graphlint", {}, {notice.text}));
    }
    text += join(within_limit(level, std::move(annotations)), "");
  }
  return text;
}

}  // namespace graphlint::report
