// A rule's explanation, for `explain`, SARIF, the manual and the man page.
#pragma once

#include <string>

#include "analyzers/finding.h"

namespace graphlint::report {

std::string rule_as_text(const analyzers::RuleInfo& rule);
std::string rule_as_markdown(const analyzers::RuleInfo& rule);

std::string all_rules_as_text();  // one line each
std::string all_rules_as_markdown();
std::string all_rules_as_man_page();

}  // namespace graphlint::report
