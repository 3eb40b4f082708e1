// The sentences that several outputs share. They are plain text, which each output escapes in its own way.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "report/report.h"

namespace graphlint::report {

std::string join(const std::vector<std::string>& parts, std::string_view separator);

// A source line with its tabs expanded, and cut short if it is very long.
std::string displayed_code(std::string_view code);

// Ranks 0, 1, 2 and 5 give "ranks 0-2, 5".
std::string describe_ranges(const std::set<std::uint32_t>& numbers);  // "1-3, 7"

std::string describe_processes(const std::vector<model::ProcessName>& processes);

// What follows a finding's source line: its details, its callers, how often and where it happened, and the help.
std::vector<std::string> explanation_of(const analyzers::Finding& finding, const Report& report);

// For outputs that show no source line: the message, the label and the explanation.
std::vector<std::string> full_text_of(const analyzers::Finding& finding, const Report& report);

// What the reader must know about the run as a whole.
struct Notice {
  analyzers::Level level{};
  std::string text;
};
std::vector<Notice> notices_of(const Report& report);

// "1 error, 2 notes; checked 3 graphs with 12 nodes and 240 launches"
std::string summary_of(const Report& report);

}  // namespace graphlint::report
