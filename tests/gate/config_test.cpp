#include "tests/gate/checkout.h"

namespace graphlint::test {
namespace {

constexpr const char* kSuppression =
    "[[suppress]]\nrule = \"stale-address\"\npath = \"./src\"\nkernel = \"lookup\"\nreason = \"déjà vu\"\n";

Outcome check_with(const std::string& config, const std::string& options = "") {
  const Checkout team;
  team.write("graphlint.toml", config);
  return team.check(options);
}

// The text between `before` and the next `after`.
std::string part_of(const std::string& text, const std::string& before, const std::string& after) {
  const std::size_t begin = text.find(before);
  REQUIRE(begin != std::string::npos);
  return text.substr(begin + before.size(), text.find(after, begin) - begin - before.size());
}

TEST_CASE("graphlint.toml is found upwards, and its folder is the source root") {
  const Checkout team;
  team.write("graphlint.toml", "[rules]\nstale-address = \"note\"\n");
  const Outcome outcome =
      team.shell("rm -r .git; mkdir -p a/b; cd a/b; " + Checkout::check_command() + "../../graphlint.trace");
  check_report(outcome, 0, "note[stale-address]");
  check_report(outcome, 0, "cudaFree(server.table);");

  team.write("strict.toml", "");
  check_report(team.check("--config strict.toml"), 1, "error[stale-address]");
  check_refusal(team.check("--config missing.toml"), "cannot read missing.toml");
}

TEST_CASE("suppressed findings are counted, and listed with their reasons on request") {
  check_report(check_with(kSuppression), 0, "no new findings, 1 suppressed");
  check_report(check_with(kSuppression, "--verbose"), 0, "accepted stale-address at src/server.cu:38: déjà vu");
  check_report(check_with("[rules]\nstale-address = \"off\""), 0, "1 suppressed");
}

TEST_CASE("the suppression that a warning shows can be pasted") {
  const Checkout team;
  const std::string config = "[rules]\nstale-address = \"warning\"\n";
  team.write("graphlint.toml", config);
  SUBCASE("as a comment") {
    const std::string comment = part_of(team.check().out, "end the line with: ", "\n");
    team.shell("sed -i '38s|$| " + comment + "|' src/server.cu");
  }
  SUBCASE("as an entry, when the source is not there") {
    team.shell("rm src/server.cu");
    team.write("graphlint.toml", config + part_of(team.check().out, "add to graphlint.toml:", "\n\n"));
  }
  check_report(team.check(), 0, "1 suppressed");
}

TEST_CASE("a run that falls short of the expectations fails") {
  const std::string config = "[rules]\nstale-address = \"off\"\n[expect]\n";
  check_report(check_with(config + "min-graphs = 1\nmin-launches = 10"), 0, "no new findings");
  check_report(check_with(config + "min-graphs = 2"), 1, "expects at least 2 graphs, but the run had 1");
  check_report(check_with(config + "min-launches = 11"), 1, "at least 11 graph launches, but the run had 10");
}

TEST_CASE("code that is excluded is no longer the user's") {
  const std::string marked = "\"user_code\": true";
  CHECK(contains(check_with("", "--json -").out, marked));
  CHECK_FALSE(contains(check_with("[user-code]\nexclude = [\"server.cu\"]", "--json -").out, marked));
}

TEST_CASE("a configuration reads the same however it was saved") {
  const Checkout team;
  team.write("clean.toml", kSuppression);
  for (const char* save : {R"(sed 's/$/\r/')", R"(sed '1s/^/\xef\xbb\xbf/')", "sed G", R"(tr '\n' '\r')"}) {
    team.shell(std::string(save) + " <clean.toml >graphlint.toml");
    check_report(team.check("--verbose"), 0, "server.cu:38: déjà vu\n");
  }
  check_refusal(check_with("[rules]\n# caf\xe9\n"), "graphlint.toml:2: this line is not UTF-8");
  check_refusal(check_with(std::string("\xff\xfe[\0", 4)), "save it as UTF-8");
}

TEST_CASE("a mistake in the configuration is refused with its line and the nearest spelling") {
  const std::string suppress = "[[suppress]]\nrule = \"stale-address\"\n";
  check_refusal(check_with("\n[rulez]"), "graphlint.toml:2: unknown key 'rulez'; did you mean 'rules'?");
  check_refusal(check_with("[rules]\n\nstale_adress = \"off\""),
                ":3: unknown rule 'stale_adress'; did you mean 'stale-address'?");
  check_refusal(check_with("[rules]\nstale-address = \"warn\""), ":2: unknown level 'warn'; did you mean 'warning'?");
  check_refusal(check_with("[rules]\nstale-address = false"), ":2: 'stale-address' takes text in quotes");
  check_refusal(check_with("[expect]\nmin_graphs = 1"), "did you mean 'min-graphs'?");
  check_refusal(check_with("[expect]\nxyz = 1"), "the choices are min-graphs, min-launches");
  check_refusal(check_with("[expect]\nmin-graphs = -1"), ":2: 'min-graphs' takes a whole number");
  check_refusal(check_with("[user-code]\nexclude = \"vendor\""), ":2: 'exclude' takes a list");
  check_refusal(check_with("rules = 1"), ":1: 'rules' must be a table");
  check_refusal(check_with("[suppress]\n"), "in double brackets");
  check_refusal(check_with("[[suppress]]\nrule = \"mising-edge\""), ":2: unknown rule 'mising-edge'");
  check_refusal(check_with(suppress + "kernal = \"k\""), ":3: unknown key 'kernal'; did you mean 'kernel'?");
  check_refusal(check_with(suppress + "path = \"src\""), ":1: this suppression needs a 'reason'");
  check_refusal(check_with(suppress + "reason = \"r\""), "needs a 'path', 'function', 'caller' or 'kernel'");
  check_refusal(check_with(suppress + "path = \"\""), ":3: 'path' is empty");
  check_refusal(check_with("[rules]\nstale-address = off"), "graphlint.toml:2: ");
}

}  // namespace
}  // namespace graphlint::test
