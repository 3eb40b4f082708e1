#include <CLI/CLI.hpp>
#include <memory>

#include "analyzers/rule.h"
#include "report/rule_text.h"
#include "tool/commands.h"
#include "tool/spelling.h"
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
    if (rule == nullptr) throw Error(unknown_rule(rule_id));
    if (format == "man") throw Error("--format man writes one page for all rules, so it takes no rule");
    return format == "text" ? report::rule_as_text(*rule) : report::rule_as_markdown(*rule);
  }
};

}  // namespace

void add_explain_command(CLI::App& app, ExitCode& /*exit_code*/) {
  CLI::App& command = *app.add_subcommand("explain", "Explain one rule, or list them all");
  const auto explain = std::make_shared<ExplainCommand>();
  command.add_option("RULE", explain->rule_id, "A rule's id, such as stale-address")->type_name("");
  command.add_option("--format", explain->format, "How to write it (default: text)")
      ->type_name("FORMAT")
      ->check(CLI::IsMember({"text", "markdown", "man"}));
  command.callback([explain] { std::fputs(explain->explanation().c_str(), stdout); });
}

}  // namespace graphlint::tool
