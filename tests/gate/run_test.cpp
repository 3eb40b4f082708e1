// A run's verdict is its own, whatever other runs do and however it is stopped.
#include "tests/gate/checkout.h"

namespace graphlint::test {
namespace {

std::string story(const std::string& name) { return quoted(built_path("tests/recorder/fake_program")) + " " + name; }

TEST_CASE("runs at once in one folder each get their own verdict") {
  const auto loop = [](const std::string& name) {
    return "for round in $(seq 25); do graphlint run -- " + story(name) + " 2>/dev/null; echo " + name + " $?; done & ";
  };
  CHECK(Scratch().shell("{ " + loop("clean") + loop("stale") + loop("clean") + "wait; } | sort -u").out ==
        "clean 0\nstale 1\n");
}

TEST_CASE("the trace of an earlier run does not pass for a later one that left none") {
  const Scratch scratch;
  for (const std::string failing :
       {"-- false", "-- ./missing", "--config missing.toml -- true", "-- sh -c 'kill -KILL $PPID'"}) {
    CAPTURE(failing);
    scratch.shell("graphlint run -- " + story("clean"));
    check_report(scratch.shell("graphlint check"), 0, "5 launches");
    const std::string before = scratch.read("graphlint.trace");
    CHECK(scratch.shell("graphlint run " + failing).exit_code != 0);
    CHECK(scratch.read("graphlint.trace") == before);
    for (const std::string input : {"", ".", "--allow-empty --json -"})
      check_report(scratch.shell("graphlint check " + input), 3, "graphlint.trace is from an earlier run");
    CHECK(contains(scratch.shell("graphlint graphs").err, "is from an earlier run"));
  }
  check_report(scratch.shell("cp graphlint.trace kept.trace; graphlint check kept.trace"), 0, "5 launches");
  const std::string other = quoted(source_path("samples/traces/stale_address.ok.trace"));
  CHECK(scratch.shell("cp " + other + " graphlint.trace; graphlint check").exit_code == 0);
}

TEST_CASE("a crash while shutting down is a crash") {
  const Scratch scratch;
  const auto stop = [&scratch](const std::string& on_signal, const std::string& wrapper) {
    scratch.write("server", "ulimit -c 0; " + story("clean") + "\ntrap '" + on_signal +
                                "' TERM; touch ready; while :; do sleep 0.05; done");
    return scratch.shell("rm -f ready; graphlint run -- " + wrapper +
                         " & for try in $(seq 600); do [ -e ready ] || sleep 0.05; done; kill -TERM $!; wait $!");
  };
  expect(stop("exit 1", "sh server"), 0, "5 launches");
  expect(stop("kill -SEGV $$", "sh server"), 3, "signal 11");
  expect(stop("kill -ABRT $$", "sh -c 'sh server; true'"), 3, "signal 6");
  expect(stop("exit 135", "sh server"), 3, "signal 7");
}

TEST_CASE("a script with no #! is run by the shell, and a file that is no text is not") {
  const Scratch scratch;
  scratch.write("script", "echo \"$0|$1|$2\"; " + story("clean"));
  scratch.write("foreign", std::string("MZ\0\0\n", 5));
  const Outcome outcome =
      scratch.shell("chmod +x *; graphlint run --timeout 10m --max-log-size 1.5GiB ./script 'a b' --help");
  expect(outcome, 0, "5 launches");
  CHECK(outcome.out == "./script|a b|--help\n");
  check_refusal(scratch.shell("graphlint run ./foreign"), "it is neither a script nor a program");
}

}  // namespace
}  // namespace graphlint::test
