// The manual, the man pages and the completion must keep up with the command.
#include <sstream>
#include <vector>

#include "tests/gate/checkout.h"

namespace graphlint::test {
namespace {

std::vector<std::string> completions_of(const std::string& words) {
  const Outcome outcome = Scratch().shell(
      "bash -c '. \"$0\"; COMP_WORDS=(graphlint \"$@\"); COMP_CWORD=$#; _graphlint;"
      " echo \"${COMPREPLY[@]}\"' " +
      quoted(source_path("packaging/graphlint.bash")) + " " + words);
  std::istringstream text(outcome.out);
  std::vector<std::string> completions;
  for (std::string word; text >> word;) completions.push_back(word);
  return completions;
}

TEST_CASE("docs/rules.md is current") {
  INFO("to update it: graphlint explain --format markdown > docs/rules.md");
  const bool is_current =
      Scratch().shell("graphlint explain --format markdown").out == trace::read_file(source_path("docs/rules.md"));
  CHECK(is_current);
}

TEST_CASE("explain lists the rules, and shows one with its fix") {
  check_report(Scratch().shell("graphlint explain"), 0, "\nmissing-edge ");
  check_report(Scratch().shell("graphlint explain stale-address"), 0, "\nThe fix:\n");
}

TEST_CASE("bash completes commands, options, levels and rules") {
  using Words = std::vector<std::string>;
  CHECK(completions_of("ch") == Words{"check"});
  CHECK(completions_of("check --sa") == Words{"--sarif"});
  CHECK(completions_of("check --verb") == Words{"--verbose"});
  CHECK(completions_of("check --fail-on n") == Words{"note", "never"});
  CHECK(completions_of("explain stale-a") == Words{"stale-address"});
  CHECK(completions_of("events --kind graph-l") == Words{"graph-launched"});
  CHECK(completions_of("events --kind named,graph-l") == Words{"named,graph-launched"});
  CHECK(completions_of("run -- app --sa").empty());
}

TEST_CASE("the man page has every command and option") {
  std::string page = trace::read_file(source_path("man/graphlint.1"));
  std::erase(page, '\\');
  for (const std::string& command : completions_of("''")) {
    if (command.starts_with('-')) continue;
    CHECK_MESSAGE(contains(page, "\n.B " + command + "\n"), command);
    for (const std::string& option : completions_of(command + " --")) CHECK_MESSAGE(contains(page, option), option);
  }
}

TEST_CASE("the manual's example of a configuration is valid") {
  const Checkout team;
  team.shell("sed -n '/^```toml/,/^```$/{/^```/!p}' " + quoted(source_path("docs/configuration.md")) +
             " >graphlint.toml");
  check_report(team.check(), 1, "2 unmet expectations");
}

TEST_CASE("packaging says how to install a program that it lacks") {
  const Outcome outcome = Scratch().shell("PYTHONPATH=" + quoted(source_path("packaging")) + R"sh( python3 -B -c '
import os, graphlint_tree
os.environ["PATH"] = os.getcwd()
graphlint_tree.require_programs("patchelf", "readelf")')sh");
  CHECK(contains(outcome.err, "patchelf, readelf not found; run scripts/install-packages patchelf binutils\n"));
}

}  // namespace
}  // namespace graphlint::test
