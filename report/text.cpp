#include "report/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "report/escape.h"
#include "report/place.h"
#include "report/wording.h"

namespace graphlint::report {
namespace {

using analyzers::Finding;
using analyzers::Level;

// Parameters of the terminal's "select graphic rendition" sequence.
constexpr std::string_view kPlain, kBold = "1", kMargin = "1;34";
std::string_view colour_of(Level level) {
  constexpr std::array<std::string_view, 3> kColours{"1;36", "1;33", "1;31"};
  return kColours.at(static_cast<std::size_t>(level));
}

// A TOML string whose pattern matches just this name.
std::string quoted_pattern(std::string_view name) {
  std::string pattern;
  for (const char letter : name) {
    if (std::string_view("*?[\\").find(letter) != std::string_view::npos)
      pattern += R"(\\)";  // one, once TOML has read it
    if (letter == '\\' || letter == '"') pattern += '\\';
    pattern += letter;
  }
  return '"' + pattern + '"';
}

class TextWriter {
 public:
  TextWriter(const Report& report, TextStyle style) : report_(report), style_(style) {}

  std::string write() && {
    for (const Finding& finding : report_.analysis.findings) {
      if (!style_.quiet) write_finding(finding);
    }
    if (style_.verbose) {
      for (const AcceptedFinding& accepted : report_.accepted) write_accepted(accepted);
    }
    for (const Notice& notice : notices_of(report_))
      line(paint(colour_of(notice.level), "graphlint: ") + paint(kPlain, notice.text));
    line(paint(kBold, "graphlint: " + summary_of(report_)));
    return std::move(text_);
  }

  std::string write(const Finding& finding) && {
    write_finding(finding);
    return std::move(text_);
  }

 private:
  // All text passes through here, which is what keeps a trace's bytes from steering the terminal.
  [[nodiscard]] std::string paint(std::string_view colour, std::string_view text) const {
    const std::string safe = terminal_safe(text);
    return style_.colour && !colour.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", colour, safe) : safe;
  }

  void line(const std::string& painted) { text_ += log_safe(painted) + '\n'; }
  void margin_line(std::string_view mark, const std::string& painted) {
    line(gutter_ + paint(kMargin, mark) + painted);
  }
  void remark(std::string_view text) { margin_line(" = ", paint(kPlain, text)); }
  void remark_continued(std::string_view text) { line(gutter_ + "     " + paint(kPlain, text)); }

  void write_finding(const Finding& finding) {
    const Place place = place_of(finding, report_.sources);
    gutter_.assign(std::max<std::size_t>(std::to_string(place.line).size(), 2), ' ');
    line(paint(colour_of(finding.level), fmt::format("{}[{}]", name_of(finding.level), finding.rule->id)) +
         paint(kBold, ": " + finding.message));
    margin_line("--> ", paint(kPlain, to_string(place) + (place.code ? fmt::format(":{}", place.column) : "")));
    if (place.code) {
      write_code(finding, place.line, displayed_code(*place.code));
    } else if (!finding.label.empty()) {
      remark("here: " + finding.label);
    }
    for (const std::string& sentence : explanation_of(finding, report_)) remark(sentence);
    if (finding.level == Level::kWarning && !finding.is_crash && !has_crashed()) write_suppression(finding, place);
    if (style_.verbose) write_stack(finding.call);
    line("");
  }

  // A warning in a run that crashed is no likely candidate for being intended.
  [[nodiscard]] bool has_crashed() const {
    return std::ranges::count(report_.analysis.runs, events::RunEnded::How::kSignalled, &events::RunEnded::how) != 0;
  }

  void write_code(const Finding& finding, std::uint32_t number, const std::string& code) {
    const std::string mark = finding.label.empty() ? "^" : "^ " + finding.label;
    margin_line(" |", "");
    line(paint(kMargin, fmt::format("{:>{}} | ", number, gutter_.size())) + paint(kPlain, code));
    margin_line(" | ", code.substr(0, code.find_first_not_of(' ')) + paint(colour_of(finding.level), mark));
  }

  void write_suppression(const Finding& finding, const Place& place) {
    // A comment after a backslash would end the macro or the statement that it continues.
    if (place.code && !place.code->ends_with('\\')) {
      const bool is_python = finding.call.location()->language == events::Language::kPython;
      remark(fmt::format("if this is intended, end the line with: {} graphlint: ignore[{}]", is_python ? "#" : "//",
                         finding.rule->id));
      return;
    }
    remark("if this is intended, add to graphlint.toml:");
    remark_continued("[[suppress]]");
    remark_continued(fmt::format("rule = \"{}\"", finding.rule->id));
    if (!place.file.empty()) remark_continued("path = " + quoted_pattern(place.file));
    if (!place.function.empty()) remark_continued("function = " + quoted_pattern(place.function));
    remark_continued("reason = \"say why\"");
  }

  void write_stack(const model::Call& call) {
    if (call.stack == nullptr) return;
    remark("stack, innermost first:");
    for (const model::Frame* frame : call.stack->frames) {
      const Place place = place_of(*frame, report_.sources);
      remark_continued(place.line != 0 ? fmt::format("{} at {}", place.function, to_string(place)) : to_string(place));
    }
  }

  void write_accepted(const AcceptedFinding& accepted) {
    const Finding& finding = accepted.finding;
    line(paint(kPlain, fmt::format("graphlint: accepted {} at {}: {}", finding.rule->id,
                                   to_string(place_of(finding, report_.sources)), accepted.reason)));
  }

  const Report& report_;
  TextStyle style_;
  std::string text_, gutter_;
};

}  // namespace

std::string to_text(const Report& report, TextStyle style) { return TextWriter(report, style).write(); }

std::string to_text(const Finding& finding, const Report& report) { return TextWriter(report, {}).write(finding); }

}  // namespace graphlint::report
