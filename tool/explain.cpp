#include <cstdio>
#include <memory>

#include "analyzers/rule.h"
#include "report/rule_text.h"
#include "report/spelling.h"
#include "tool/commands.h"
#include "tool/option_values.h"
#include "trace/error.h"

namespace graphlint::tool {
namespace {

struct ExplainCommand {
  std::string rule_id, format = "text";

  [[nodiscard]] std::string explanation() const {
    if (rule_id.empty()) {
      if (format == "text") return report::all_rules_as_text();
      return format == "man" ? report::all_rules_as_man_page() : report::all_rules_as_markdown();
    }
    const analyzers::RuleInfo* rule = analyzers::find_rule(rule_id);
    if (rule == nullptr) throw Error(report::unknown_rule(rule_id));
    if (format == "man") throw Error("--format man writes one page for all rules, so it takes no rule");
    return format == "text" ? report::rule_as_text(*rule) : report::rule_as_markdown(*rule);
  }
};

}  // namespace

Command make_explain_command() {
  const auto explain = std::make_shared<ExplainCommand>();
  return {.name = "explain",
          .summary = "Explain one rule, or list them all",
          .examples = {"", "stale-address"},
          .arguments = {{"RULE", "A rule's id, such as stale-address", set_text(explain->rule_id),
                         Argument::Count::kOptional}},
          .options = {{"--format", "FORMAT", "How to write it: text (the default), markdown or man",
                       set_choice(explain->format, "format", {"text", "markdown", "man"})}},
          .run = [explain](const auto& /*given*/) {
            return std::fputs(explain->explanation().c_str(), stdout), ExitCode::kSuccess;
          }};
}

}  // namespace graphlint::tool
