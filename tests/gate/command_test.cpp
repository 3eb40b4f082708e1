#include <csignal>

#include "tests/gate/checkout.h"

namespace graphlint::test {
namespace {

TEST_CASE("usage errors are one line, and exit with 2") {
  const Checkout team;
  check_refusal(team.shell("graphlint chek"), "unknown command 'chek'; did you mean 'check'?");
  check_refusal(team.shell("graphlint explain stale-adress"), "did you mean 'stale-address'?");
  check_refusal(team.check("--no-such-option"), "see graphlint check --help");
  check_refusal(team.check("--fail-on sometimes"), "--fail-on");
  check_refusal(team.check("--baseline ''"), "the value is empty");
  check_refusal(team.check("--path-map nothing"), "takes FROM=TO");
  check_refusal(team.check("--source-root missing"), "missing is not a folder");
  check_report(team.shell("graphlint --version"), 0, "graphlint ");
  CHECK(team.shell("graphlint").exit_code == 2);
}

TEST_CASE("inputs that cannot be checked are named") {
  const Checkout team;
  check_refusal(team.check("missing.trace"), "cannot read missing.trace");
  check_refusal(team.check("src/server.cu"), "src/server.cu is not a graphlint trace");
  check_refusal(team.check("src"), "src holds no traces or dumps");
  check_refusal(team.check("'\x1b[2J'"), "cannot read \\u001b[2J");
  check_refusal(team.shell("cd src; graphlint check"), "there is no graphlint.trace here");
  team.write("empty-rank.trace", "");
  check_refusal(team.check("."), "empty-rank.trace");
  check_refusal(team.shell("mkdir job; mkfifo job/a.trace; timeout 60 graphlint check job"), "job/a.trace is a pipe");
}

TEST_CASE("outputs that would fail or destroy something are refused before any is written") {
  const Checkout team;
  const std::string trace = team.read("graphlint.trace");
  check_refusal(team.check("--sarif out --json missing/out"), "cannot write missing/out");
  check_refusal(team.check("--sarif out --json ./out"), "--sarif and --json cannot both use");
  check_refusal(team.check("--sarif - --junit -"), "cannot both use standard output");
  check_refusal(team.check("--sarif graphlint.trace"), "would overwrite the trace");
  check_refusal(team.check(">/dev/full"), "cannot write to standard output");
  CHECK_FALSE(std::filesystem::exists(team / "out"));
  CHECK(team.read("graphlint.trace") == trace);
}

TEST_CASE("a report on standard output moves the text to standard error") {
  const Outcome outcome = Checkout().check("--json - --github-annotations");
  CHECK(outcome.out.starts_with("{\n"));
  CHECK(outcome.out.ends_with("\n}\n"));
  CHECK(outcome.err.starts_with("error[stale-address]"));
  CHECK(contains(outcome.err, "\n::error title=graphlint stale-address,file=src/server.cu,line=38,col=3::"));
}

TEST_CASE("--fail-on never still reports") { check_report(Checkout().check("--fail-on never"), 0, "1 error"); }

TEST_CASE("a terminal gets colour unless NO_COLOR is set") {
  const Checkout team;
  const std::string on_terminal = " TERM=xterm script -qec 'graphlint check' /dev/null";
  check_report(team.shell("NO_COLOR=" + on_terminal), 1, "\x1b[1;31merror");
  check_report(team.shell("NO_COLOR=1" + on_terminal), 1, "error[stale-address]: ");
}

TEST_CASE("the source root is the top of the git checkout unless it is given") {
  const Checkout team;
  const std::string line = "cudaFree(server.table);";
  check_report(team.shell("cd src; " + Checkout::check_command() + "../graphlint.trace"), 1, line);
  CHECK_FALSE(contains(team.shell("graphlint check").out, line));
  check_report(team.shell("graphlint check --source-root " + quoted(source_path("tests/gate/adoption/known"))), 1,
               line);
}

TEST_CASE("a folder of 64 traces reports their shared finding once") {
  const Checkout team;
  team.shell("mkdir job; for rank in $(seq 10 73); do cp graphlint.trace job/$rank.trace; done; echo hi >job/log.txt");
  const Outcome outcome = team.check("job job/20.trace");
  check_report(outcome, 1, "1 error; checked 64 graphs with 128 nodes and 640 launches in 64 processes");
  check_report(outcome, 1, "first in 10.trace");
  CHECK(team.check("job").out == outcome.out);
}

TEST_CASE("the same trace gives the same bytes in another checkout") {
  const Checkout one("second"), other("second");
  const std::string outputs = "--sarif sarif --json json --junit junit --github-annotations --verbose >text";
  one.check(outputs);
  other.check(quoted(other / "graphlint.trace") + " " + outputs);
  for (const char* file : {"sarif", "json", "junit", "text"}) {
    CHECK(contains(one.read(file), "src/server.cu"));
    CHECK(one.read(file) == other.read(file));
  }
}

TEST_CASE("no command lets two outputs share a file, under any names") {
  const Checkout team;
  team.shell("ln -s . here");
  for (const std::string option : {"--json", "--write-baseline"})
    check_refusal(team.shell("graphlint run -o r.trace " + option + " here/r.trace -- touch ran"),
                  "--output and " + option + " cannot both use");
  CHECK_FALSE(std::filesystem::exists(team / "ran"));
  check_refusal(team.check("--sarif out --json here/out"), "cannot both use");
  check_refusal(team.shell("graphlint diff :1 :1 --json x.svg --dot ./x.svg"), "--json and --dot cannot both use");
  check_refusal(team.shell("graphlint diff :1 :1 --json graphlint.trace"), "would overwrite the trace");
}

TEST_CASE("--no-check names the options that it ignores") {
  const Path program = built_path("tests/recorder/fake_program");
  if (!std::filesystem::exists(program)) return;  // a build without the recorder
  const Scratch scratch;
  const auto record = [&](const std::string& options) {
    return scratch.shell("graphlint run --no-check " + options + " -- " + quoted(program) + " clean");
  };
  const Outcome outcome = record("--json r.json --fail-on error -v --timeout 600");
  CHECK(outcome.exit_code == 0);
  CHECK(contains(outcome.err, "warning: --no-check ignores --json, --verbose, --fail-on; "));
  CHECK(record("").err == "graphlint: recorded graphlint.trace\n");
}

TEST_CASE("a write past the file size limit fails with a message, and leaves the old file") {
  const Checkout team;
  const std::string previous = "<!doctype html><title>graphlint report</title>";
  team.write("out/page.html", previous);
  const Outcome outcome = team.shell("ulimit -f 8; graphlint check --html out/page.html");
  CHECK(outcome.exit_code == 2);
  CHECK(outcome.err == "graphlint: cannot write out/page.html: File too large\n");
  CHECK(team.shell("cat out/*").out == previous);
}

TEST_CASE("the recorded program gets SIGXFSZ and SIGPIPE as it would without graphlint") {
  if (!std::filesystem::exists(built_path("tests/recorder/fake_program"))) return;  // a build without the recorder
  const std::string program = "grep SigIgn /proc/self/status";
  for (const std::string setup : {"", "trap '' XFSZ PIPE; "}) {
    const auto ignored_by = [&](const std::string& command) {
      return std::stoull(Scratch().shell(setup + command).out.substr(7), nullptr, 16) &
             (1U << (SIGXFSZ - 1) | 1U << (SIGPIPE - 1));
    };
    CHECK(ignored_by("graphlint run -- " + program) == ignored_by(program));
  }
}

}  // namespace
}  // namespace graphlint::test
