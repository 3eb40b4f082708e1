#include "report/rule_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "analyzers/rule.h"

namespace graphlint::report {
namespace {

using analyzers::all_rules;
using analyzers::RuleEntry;
using analyzers::RuleInfo;

constexpr std::string_view kLevels =
    "An error is certain from the trace. A warning is very likely, but rests on what a kernel does with a pointer or "
    "on what the author meant. A note is a possibility or advice, and passes the gate. Each rule is listed with the "
    "highest level that it reports.";

struct Section {
  std::string_view title, body;
  bool is_code = false;
};

std::array<Section, 5> sections_of(const RuleInfo& rule) {
  const auto trimmed = [](std::string_view code) {
    code.remove_prefix(std::min(code.find_first_not_of('\n'), code.size()));
    return code.substr(0, code.find_last_not_of(" \n") + 1);
  };
  return {{{"What happens", rule.what_happens},
           {"Why", rule.why},
           {"The bug", trimmed(rule.bug), true},
           {"The fix", trimmed(rule.fix), true},
           {"Stays quiet", rule.stays_quiet}}};
}

std::string wrapped(std::string_view prose) {
  constexpr std::size_t kWidth = 78;
  std::istringstream words{std::string(prose)};
  std::string text, line;
  for (std::string word; words >> word; line += (line.empty() ? "" : " ") + word) {
    if (line.empty() || line.size() + 1 + word.size() <= kWidth) continue;
    text += line + '\n';
    line.clear();
  }
  return text + line;
}

std::string indented(std::string_view text) {
  std::istringstream lines{std::string(text)};
  std::string result;
  for (std::string line; std::getline(lines, line);) result += line.empty() ? "\n" : "  " + line + '\n';
  return result;
}

std::string markdown_prose(std::string_view prose) {
  std::string escaped;
  bool is_in_code = false;
  for (const char letter : prose) {
    if (letter == '`') is_in_code = !is_in_code;
    if (!is_in_code && (letter == '*' || letter == '<' || letter == '|')) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string roff(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '.' && (escaped.empty() || escaped.back() == '\n')) escaped += "\\&";
    constexpr std::string_view kSpecial = "\\-'`";
    constexpr std::array<std::string_view, kSpecial.size()> kSpellings{"\\e", "\\-", "\\(aq", "\\(ga"};
    const std::size_t special = kSpecial.find(letter);
    escaped += special == std::string_view::npos ? std::string_view(&letter, 1) : kSpellings.at(special);
  }
  return escaped;
}

}  // namespace

std::string rule_as_text(const RuleInfo& rule) {
  std::string text = fmt::format("{} ({})\n{}", rule.id, name_of(rule.level), indented(wrapped(rule.summary)));
  for (const auto& [title, body, is_code] : sections_of(rule)) {
    if (!body.empty()) text += fmt::format("\n{}:\n{}", title, is_code ? indented(body) : indented(wrapped(body)));
  }
  return text;
}

std::string rule_as_markdown(const RuleInfo& rule) {
  std::string text = markdown_prose(rule.summary) + '\n';
  for (const auto& [title, body, is_code] : sections_of(rule)) {
    if (body.empty()) continue;
    text += is_code ? fmt::format("\n**{}:**\n\n```\n{}\n```\n", title, body)
                    : fmt::format("\n**{}:** {}\n", title, markdown_prose(body));
  }
  return text;
}

std::string all_rules_as_text() {
  std::size_t width = 0;
  for (const RuleEntry* rule : all_rules()) width = std::max(width, rule->info.id.size());
  std::string text;
  for (const RuleEntry* rule : all_rules())
    text += fmt::format("{:{}}  {:7}  {}\n", rule->info.id, width, name_of(rule->info.level), rule->info.summary);
  return text;
}

std::string all_rules_as_markdown() {
  std::string text = fmt::format(
      "<!-- Written by: graphlint explain --format markdown -->\n\n# Rules\n\n{}\n\n"
      "| Rule | Level | Reports |\n|---|---|---|\n",
      kLevels);
  for (const RuleEntry* rule : all_rules()) {
    text += fmt::format("| [`{0}`](#{0}) | {1} | {2} |\n", rule->info.id, name_of(rule->info.level),
                        markdown_prose(rule->info.summary));
  }
  for (const RuleEntry* rule : all_rules())
    text += fmt::format("\n## {}\n\n{}", rule->info.id, rule_as_markdown(rule->info));
  return text;
}

std::string all_rules_as_man_page() {
  std::string page = fmt::format(
      ".TH GRAPHLINT\\-RULES 7 \"\" graphlint\n.SH NAME\ngraphlint\\-rules \\- the CUDA graph bugs that graphlint "
      "finds\n"
      ".SH DESCRIPTION\n{}\n.SH RULES\n",
      kLevels);
  for (const RuleEntry* rule : all_rules()) {
    page += fmt::format(".SS {} ({})\n{}\n", roff(rule->info.id), name_of(rule->info.level), roff(rule->info.summary));
    for (const auto& [title, body, is_code] : sections_of(rule->info)) {
      if (body.empty()) continue;
      page += fmt::format(".TP\n.B {}\n{}\n", title, is_code ? ".EX\n" + roff(body) + "\n.EE" : roff(wrapped(body)));
    }
  }
  return page + ".SH SEE ALSO\n.BR graphlint (1),\n.BR graphlint.toml (5)\n";
}

}  // namespace graphlint::report
