#include "tests/gate/checkout.h"

namespace graphlint::test {
namespace {

constexpr const char* kBegun = R"({"graphlint_baseline": 1,)";

TEST_CASE("a baseline accepts a known bug, survives shifted lines, and lets a second bug fail") {
  const Checkout team("known");
  check_report(team.check(), 1, "--> src/server.cu:38:3");
  check_report(team.check("--write-baseline known.json"), 0, "no new findings, 1 in the baseline");

  team.switch_to("shifted");
  check_report(team.check(), 1, "--> src/server.cu:42:3");
  check_report(team.check("--baseline known.json"), 0, "no new findings, 1 in the baseline");
  team.check("--write-baseline again.json");
  CHECK(team.read("again.json") == team.read("known.json"));

  team.switch_to("second");
  const Outcome second = team.check("--baseline known.json");
  check_report(second, 1, "cudaFree(server.weights);");
  check_report(second, 1, ", 1 in the baseline");
  CHECK_FALSE(contains(second.out, "cudaFree(server.table);"));
}

TEST_CASE("a baseline entry whose bug was fixed is mentioned") {
  const Checkout team("second");
  team.check("--write-baseline both.json");
  team.switch_to("shifted");
  check_report(team.check("--baseline both.json"), 0,
               "no longer fires: stale-address at reload_weights in src/server.cu");
}

TEST_CASE("a baseline reads the same however it was saved") {
  const Checkout team;
  team.check("--write-baseline clean.json");
  for (const char* save :
       {R"(sed 's/$/\r/')", R"(sed '1s/^/\xef\xbb\xbf/')", "sed G", R"(tr '\n' '\r')", "sed '1a // déjà vu'"}) {
    team.shell(std::string(save) + " <clean.json >saved.json");
    CHECK(team.read("saved.json") != team.read("clean.json"));
    check_report(team.check("--baseline saved.json"), 0, "1 in the baseline");
  }
}

TEST_CASE("a baseline that cannot be read is refused with the cause") {
  const Checkout team;
  const auto check_with = [&team](const std::string& baseline) {
    team.write("b.json", baseline);
    return team.check("--baseline b.json");
  };
  check_refusal(team.check("--baseline b.json"), "cannot read b.json: No such file");
  check_refusal(check_with("\n"), "b.json is empty");
  check_refusal(check_with("{\n\"findings\": [,\n"), "b.json is not valid JSON: parse error at line 2");
  check_refusal(check_with("{\n<<<<<<< HEAD\n"), "unresolved merge conflict");
  check_refusal(check_with(std::string("\xff\xfe{\0}\0", 6)), "save it as UTF-8");
  check_refusal(check_with(std::string(100000, '[')), "nested too deeply");
  check_refusal(check_with("[1]"), "not a graphlint baseline");
  check_refusal(check_with(R"({"graphlint_baseline": 3})"), "of version 3");
  check_refusal(check_with(R"({"graphlint_baseline": 1})"), "needs a list for 'findings'");
  check_refusal(check_with(R"({"graphlint_baseline": 1, "findings": [7]})"), "entry 1 needs a text for 'rule'");
}

TEST_CASE("a run with nothing to check leaves the baseline alone") {
  const Checkout team;
  team.write("known.json", kBegun);
  team.write("graphlint.trace", team.read("graphlint.trace").substr(0, 20));
  const Outcome outcome = team.check("--write-baseline known.json");
  check_report(outcome, 3, "nothing to check");
  CHECK(contains(outcome.err, "no baseline was written"));
  CHECK(team.read("known.json") == kBegun);
}

TEST_CASE("an incomplete run adds to the baseline, and says of no entry that it has gone") {
  const Checkout team("second");
  team.check("--write-baseline both.json");
  const std::string both = team.read("both.json");
  team.switch_to("known");
  team.check("--write-baseline grown.json");
  team.write("cut.trace", team.read("graphlint.trace").substr(0, 20));
  for (const std::string option : {"--baseline", "--write-baseline"}) {
    const Outcome outcome = team.check("graphlint.trace cut.trace " + option + " both.json");
    check_report(outcome, 3, "no new findings, 1 in the baseline");
    CHECK_FALSE(contains(outcome.out, "no longer fires"));
    CHECK(team.read("both.json") == both);
  }

  team.switch_to("second");
  CHECK(contains(team.check("graphlint.trace cut.trace --write-baseline grown.json").err, "keeps its old entries"));
  CHECK(team.read("grown.json") == both);

  team.write("broken.json", kBegun);
  CHECK(contains(team.check("graphlint.trace cut.trace --write-baseline broken.json").err, "no baseline was written"));
  CHECK(team.read("broken.json") == kBegun);
}

}  // namespace
}  // namespace graphlint::test
