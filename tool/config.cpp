#include "tool/config.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <utility>

#include "analyzers/rule.h"
#include "report/saved_text.h"
#include "report/spelling.h"
#include "trace/error.h"

namespace graphlint::tool {
namespace {

// Traces hold no leading "./", so a pattern with one would never match.
std::string path_pattern(std::string pattern) {
  while (pattern.starts_with("./") && pattern.size() > 2) pattern.erase(0, 2);
  return pattern;
}

class ConfigReader {
 public:
  explicit ConfigReader(trace::Path path) : path_(std::move(path)) {}

  [[nodiscard]] Config read() const {
    const toml::table document = parse();
    require_keys(document, {"rules", "suppress", "user-code", "expect"});
    Config config;
    if (const toml::table* rules = section(document, "rules")) read_levels(*rules, config.policy);
    if (const toml::node* suppressions = document.get("suppress")) read_suppressions(*suppressions, config.policy);
    if (const toml::table* user_code = section(document, "user-code")) {
      require_keys(*user_code, {"include", "exclude"});
      config.user_code = {path_patterns(*user_code, "include"), path_patterns(*user_code, "exclude")};
    }
    if (const toml::table* expect = section(document, "expect")) {
      require_keys(*expect, {"min-graphs", "min-launches"});
      config.policy.min_graphs = count(*expect, "min-graphs");
      config.policy.min_launches = count(*expect, "min-launches");
    }
    return config;
  }

 private:
  [[noreturn]] void fail(const toml::source_region& where, std::string_view message) const {
    throw Error(fmt::format("{}:{}: {}", path_.string(), where.begin.line, message));
  }

  [[nodiscard]] toml::table parse() const {
    try {
      return toml::parse(report::read_saved_text(path_));
    } catch (const toml::parse_error& error) {
      fail(error.source(), error.description());
    }
  }

  void require_keys(const toml::table& table, const std::vector<std::string_view>& known) const {
    for (const auto& [key, value] : table) {
      if (std::ranges::find(known, key.str()) == known.end())
        fail(key.source(), report::unknown_word("key", key.str(), known));
    }
  }

  void require_rule(std::string_view id, const toml::source_region& where) const {
    if (analyzers::find_rule(id) == nullptr) fail(where, report::unknown_rule(id));
  }

  [[nodiscard]] const toml::table* section(const toml::table& document, std::string_view name) const {
    const toml::node* node = document.get(name);
    if (node != nullptr && !node->is_table()) fail(node->source(), fmt::format("'{0}' must be a table: [{0}]", name));
    return node != nullptr ? node->as_table() : nullptr;
  }

  [[nodiscard]] std::string text(const toml::node& node, std::string_view key) const {
    if (!node.is_string()) fail(node.source(), fmt::format("'{}' takes text in quotes", key));
    const std::string& value = node.as_string()->get();
    if (value.find_first_not_of(" \t\n") == std::string::npos) fail(node.source(), fmt::format("'{}' is empty", key));
    return value;
  }

  [[nodiscard]] std::string optional_text(const toml::table& table, std::string_view key) const {
    const toml::node* node = table.get(key);
    return node != nullptr ? text(*node, key) : "";
  }

  [[nodiscard]] std::uint64_t count(const toml::table& table, std::string_view key) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return 0;
    if (!node->is_integer() || node->as_integer()->get() < 0)
      fail(node->source(), fmt::format("'{}' takes a whole number, 0 or more, without quotes", key));
    return static_cast<std::uint64_t>(node->as_integer()->get());
  }

  [[nodiscard]] std::vector<std::string> path_patterns(const toml::table& table, std::string_view key) const {
    const toml::node* node = table.get(key);
    if (node == nullptr) return {};
    if (!node->is_array()) fail(node->source(), fmt::format("'{}' takes a list, such as [\"src/*\"]", key));
    std::vector<std::string> patterns;
    for (const toml::node& element : *node->as_array()) {
      const std::string pattern = path_pattern(text(element, key));
      patterns.push_back(pattern);
      patterns.push_back(pattern + (pattern.ends_with('/') ? "*" : "/*"));  // a folder stands for all that is in it
    }
    return patterns;
  }

  void read_levels(const toml::table& rules, report::Policy& policy) const {
    for (const auto& [rule, value] : rules) {
      require_rule(rule.str(), rule.source());
      const std::string name = text(value, rule.str());
      const std::optional<analyzers::Level> level = report::level_named(name);
      if (!level && name != "off")
        fail(value.source(), report::unknown_word("level", name, {"error", "warning", "note", "off"}));
      policy.levels.emplace(rule.str(), level);
    }
  }

  void read_suppressions(const toml::node& node, report::Policy& policy) const {
    constexpr std::string_view kForm = "begin each suppression with [[suppress]], in double brackets";
    if (!node.is_array()) fail(node.source(), kForm);
    for (const toml::node& element : *node.as_array()) {
      if (!element.is_table()) fail(element.source(), kForm);
      policy.suppressions.push_back(read_suppression(*element.as_table()));
    }
  }

  [[nodiscard]] report::Suppression read_suppression(const toml::table& table) const {
    require_keys(table, {"rule", "path", "function", "kernel", "caller", "reason"});
    report::Suppression suppression{
        .rule = optional_text(table, "rule"),
        .path = path_pattern(optional_text(table, "path")),
        .function = optional_text(table, "function"),
        .kernel = optional_text(table, "kernel"),
        .reason = optional_text(table, "reason"),
        .caller = optional_text(table, "caller"),
        .origin = fmt::format("{}:{}", path_.filename().string(), table.source().begin.line)};
    if (suppression.rule.empty()) fail(table.source(), "this suppression needs a 'rule'");
    require_rule(suppression.rule, table.get("rule")->source());
    if (suppression.path.empty() && suppression.function.empty() && suppression.kernel.empty() &&
        suppression.caller.empty()) {
      fail(table.source(),
           "this suppression needs a 'path', 'function', 'caller' or 'kernel'; to silence a whole rule, set it to "
           "\"off\" under "
           "[rules]");
    }
    if (suppression.reason.empty()) fail(table.source(), "this suppression needs a 'reason'");
    return suppression;
  }

  trace::Path path_;
};

}  // namespace

Config read_config(const trace::Path& path) { return ConfigReader(path).read(); }

}  // namespace graphlint::tool
