// Traces from a real GPU of the programs in programs/, in which a team has accepted one fault.
#include <fmt/core.h>

#include "tests/gate/checkout.h"

namespace graphlint::test {
namespace {

class Programs : public Scratch {
 public:
  // `comment` replaces each "// known" in two_faults.cu.
  explicit Programs(const std::string& comment = "") {
    shell(fmt::format("mkdir -p tests/gate && cp -r {} tests/gate && sed -i 's|// known$|{}|' tests/gate/programs/*.cu",
                      quoted(source_path("tests/gate/programs")), comment));
  }

  Outcome check(const std::string& trace, const std::string& options = "") const {
    return shell(fmt::format("graphlint check {} {}", path_of(trace), options));
  }
  static std::string path_of(const std::string& trace) {
    return quoted(source_path("tests/traces/gate." + trace + ".trace"));
  }
};

struct TwoFaults {
  std::string name, known, other;
};

TEST_CASE("however the known fault is accepted, a second one fails the gate") {
  for (const auto& [name, known, other] : {TwoFaults{"edge", "stale-address", "missing-edge"},
                                           {"race", "stale-address", "replay-race"},
                                           {"fault", "stale-address", "replay-fault"},
                                           {"update", "update-rejected", "stale-address"}}) {
    for (const std::string way : {"comment", "baseline", "off", "note"}) {
      const std::string story = fmt::format("{} by {}", name, way);
      CAPTURE(story);
      const Programs team(way == "comment" ? "// graphlint: ignore[" + known + "]" : "");
      if (way == "baseline") team.check(name + ".known", "--write-baseline known.json");
      if (way == "off" || way == "note")
        team.write("graphlint.toml", fmt::format("[rules]\n{} = \"{}\"\n", known, way));
      const std::string options = way == "baseline" ? "--baseline known.json" : "";
      check_report(team.check(name + ".known", options), 0, "checked");
      check_report(team.check(name + ".known+new", options), 1, "[" + other + "]");
    }
  }
}

TEST_CASE("a second buffer at a known line fails, in either order of the inputs") {
  const Programs team;
  team.check("same_line.known", "--write-baseline known.json");
  check_report(team.check("same_line.known", "--baseline known.json"), 0, "1 in the baseline");
  const Outcome first =
      team.check("same_line.known", Programs::path_of("same_line.known+new") + " --baseline known.json");
  check_report(first, 1, "add_one(int const*, int*) reads it");
  CHECK(team.check("same_line.known+new", Programs::path_of("same_line.known") + " --baseline known.json").out ==
        first.out);
}

TEST_CASE("a baseline tells apart two bugs with one helper and one generic kernel") {
  const Programs team;
  team.check("one_helper.old", "--write-baseline known.json");
  check_report(team.check("one_helper.old", "--baseline known.json"), 0, "1 in the baseline");
  check_report(team.check("one_helper.new", "--baseline known.json"), 1, "[stale-address]");
}

TEST_CASE("a new baseline also holds the crash that its cause was hiding") {
  const Programs team;
  check_report(team.check("fault.known+new"), 1, "graphlint: 1 error;");
  check_report(team.check("fault.known+new", "--write-baseline all.json"), 0, "2 in the baseline");
  check_report(team.check("fault.known+new", "--baseline all.json"), 0, "2 in the baseline");
}

TEST_CASE("an entry that no longer fires is named by the line to fix, not by the helper that allocates") {
  const Programs team;
  team.check("one_helper.old", "--write-baseline known.json");
  check_report(team.check("one_helper.new", "--baseline known.json"), 1,
               "no longer fires: stale-address at Positions.extend in tests/gate/programs/one_helper.py");
}

TEST_CASE("a run that fell back to eager mode fixes nothing in the baseline") {
  const Programs team;
  team.check("fault.known", "--write-baseline known.json");
  for (const char* trace : {"no_graph.skipped", "no_graph.raised"}) {
    CHECK_FALSE(contains(team.check(trace, "--baseline known.json").out, "no longer fires"));
    CHECK(contains(team.check(trace, "--write-baseline known.json").err, "has no working graph"));
    check_report(team.check("fault.known", "--baseline known.json"), 0, "1 in the baseline");
  }
}

TEST_CASE("an empty or cut-short capture is no graph for min-graphs") {
  const Programs team;
  check_report(team.check("no_graph.skipped"), 0, "fall back to eager mode?");
  check_report(team.check("no_graph.skipped", "--json -"), 0, "fall back to eager mode?");
  check_report(team.check("no_graph.raised"), 0, "# raises");
  team.write("graphlint.toml", "[expect]\nmin-graphs = 1\n");
  for (const char* trace : {"no_graph.skipped", "no_graph.raised"})
    check_report(team.check(trace), 1, "had 0, besides 1 empty, failed or cut short");
}

}  // namespace
}  // namespace graphlint::test
