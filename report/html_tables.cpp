#include "report/html_tables.h"

#include <boost/algorithm/string/replace.hpp>

#include "analyzers/describe.h"
#include "report/escape.h"
#include "report/place.h"
#include "report/wording.h"

namespace graphlint::report {
namespace {

// The page wraps it, so only a line of generated code is cut short.
std::string whole_code(std::string_view code) {
  constexpr std::size_t kLongest = 20'000;
  std::string whole(code.substr(0, kLongest));
  boost::replace_all(whole, "\t", displayed_code("\t"));
  return code.size() > kLongest ? whole + "..." : whole;
}

}  // namespace

std::size_t PageTables::text(const std::string& words) {
  const auto [entry, is_new] = text_positions_.try_emplace(words, texts.size());
  if (is_new) texts.push_back(terminal_safe(words));
  return entry->second;
}

Json PageTables::excerpt(const model::Frame& frame) const {
  constexpr std::uint32_t kAround = 2;
  Json lines = Json::array();
  for (std::uint32_t step = 0; step <= 2 * kAround && frame.line != 0; ++step) {
    const std::uint32_t number = frame.line + step - kAround;
    const auto line = sources_.line(frame.file, number);
    if (!line) continue;
    const bool is_marked = number == frame.line;
    const std::string code = is_marked ? whole_code(*line) : displayed_code(*line);
    lines.push_back({{"number", number}, {"code", terminal_safe(code)}, {"marked", is_marked}});
  }
  return lines;
}

Json PageTables::call(const model::Call& made) {
  constexpr std::size_t kMostFrames = 64;
  const model::Frame* location = made.location();
  if (location == nullptr) return {};
  const auto [entry, is_new] = call_positions_.try_emplace({made.stack, location}, calls.size());
  if (!is_new) return entry->second;

  Json stack = Json::array();
  for (const model::Frame* frame : frames_of(made)) {
    if (stack.size() >= kMostFrames && !frame->is_users()) continue;
    const Place place = place_of(*frame, sources_);
    const std::string name = place.file.empty() ? "" : place.function + "  ";
    stack.push_back({text(name + to_string(place)), frame->is_users()});
  }
  calls.push_back({{"place", terminal_safe(to_string(place_of(*location, sources_)))},
                   {"short_place", terminal_safe(analyzers::where(*location))},
                   {"source", excerpt(*location)},
                   {"stack", stack}});
  return entry->second;
}

}  // namespace graphlint::report
