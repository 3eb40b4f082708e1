// What the command line takes, and what it says about the rest.
#include "tests/gate/checkout.h"
#include "tool/option_values.h"

namespace graphlint::test {
namespace {

TEST_CASE("each usage error names its cause in plain words") {
  const Checkout team;
  const auto refuses = [&team](const std::string& words, const std::string& cause) {
    check_refusal(team.shell("graphlint " + words), cause);
  };
  refuses("check --sarfi out", "unknown option '--sarfi'; did you mean '--sarif'?");
  refuses("check --sar out", "unknown option '--sar'; did you mean '--sarif'?");
  refuses("check -html out", "unknown option '-html'; did you mean '--html'?");
  refuses("check -x", "unknown option '-x'; see graphlint check --help");
  refuses("--verison", "did you mean '--version'?");
  refuses("--json out check", "the command comes first");
  refuses("check --json", "--json needs a value, as in --json FILE");
  refuses("run -o", "-o needs a value");
  refuses("check --json a --json b", "--json is given twice");
  refuses("check --verbose=loud", "--verbose: it takes no value");
  refuses("check --fail-on warn", "--fail-on: unknown level 'warn'; did you mean 'warning'?");
  refuses("check --baseline a --write-baseline b", "--write-baseline and --baseline cannot be used together");
  refuses("check ''", "an input's name is empty");
  refuses("run", "PROGRAM is missing");
  refuses("diff a", "B is missing");
  refuses("graphs a b", "'b' is one argument too many");
  refuses("dot - --radius 2", "--radius only works with --around");
  refuses("dot - --around 1 --radius 101", "--radius: '101' is not a whole number from 0 to 100");
  refuses("graphs --graph 0", "--graph: '0' is not a whole number from 1 up");
  refuses("run --timeout 0 -- true", "more than zero");
  for (const std::string time : {"-1", "soon", "10x", "1h30", "nan"})
    refuses("run --timeout " + time + " -- true", "'" + time + "' is not a time such as");
  for (const std::string size : {"-2", "-1b", "-2MiB"})
    refuses("run --max-log-size=" + size + " -- true", "a size cannot be negative");
  refuses("run --max-log-size 1,5G -- true", "is not a size such as");
  refuses("run --max-log-size 16EiB -- true", "is too large");
}

TEST_CASE("dot suggests --from for a second file, in either order") {
  const Checkout team;
  for (const std::string files : {"x.svg graphlint.trace", "graphlint.trace x.svg"})
    check_refusal(team.shell("graphlint dot " + files), "graphlint dot x.svg --from graphlint.trace");
}

TEST_CASE("times and sizes are taken as people write them") {
  using Cases = std::initializer_list<std::pair<const char*, std::uint64_t>>;
  for (const auto& [text, wanted] : Cases{{"90", 90},
                                          {"90s", 90},
                                          {"10m", 600},
                                          {"10 min", 600},
                                          {"1h30m", 5400},
                                          {"1.5H", 5400},
                                          {"0.1m", 6},
                                          {"500ms", 1},
                                          {"1d", 86400}}) {
    std::uint32_t seconds = 0;
    tool::set_seconds(seconds)(text);
    CHECK(seconds == wanted);
  }
  for (const auto& [text, wanted] : Cases{{"4096", 4096},
                                          {"1.5GiB", 3U << 29U},
                                          {"2 kb", 2048},
                                          {"500M", 500U << 20U},
                                          {"1Ki", 1024},
                                          {"0", 0},
                                          {"-1", UINT64_MAX},
                                          {"18446744073709551615", UINT64_MAX}}) {
    std::uint64_t bytes = 7;
    tool::set_bytes(bytes)(text);
    CHECK(bytes == wanted);
  }
}

TEST_CASE("options may follow inputs, and -- ends them") {
  const Checkout team;
  check_report(team.shell("POSIXLY_CORRECT=1 graphlint check graphlint.trace --fail-on=never -v"), 0, "1 error");
  check_report(team.shell("cp graphlint.trace ./-v; graphlint check -- -v"), 1, "1 error");
}

TEST_CASE("every help has examples and exit codes") {
  const Scratch scratch;
  for (const std::string command : {"", "run", "check", "graphs", "dot", "diff", "events", "explain"}) {
    const Outcome help = scratch.shell("graphlint " + command + " --help");
    check_report(help, 0, "\nExamples:\n  graphlint " + command);
    check_report(help, 0, "\n  2  graphlint could not do its job");
  }
  check_report(scratch.shell("graphlint --help"), 0, "\n  4  Nothing to check");
}

}  // namespace
}  // namespace graphlint::test
