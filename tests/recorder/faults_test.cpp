#include <unistd.h>

#include "tests/recorder/recording.h"

namespace graphlint::test {
namespace {

// Starts a server under graphlint, and waits until it hangs.
std::string serving(const std::string& wrapper = "") {
  return "graphlint run -- " + wrapper + " " + built("fake_program") +
         " serve & for try in $(seq 400); do [ -e ready ] || sleep 0.05; done; ";
}

}  // namespace

RECORDING("whatever ends the program, all that it did is checked and the recording is called incomplete") {
  for (const std::string end : {"kill", "segfault", "abort", "_exit"}) {
    CAPTURE(end);
    const Outcome outcome = story(end, "", "ulimit -c 0;");
    expect(outcome, 3, "incomplete");
    expect(outcome, 3, "5 launches");
  }
  expect_finding(story("stale-then-crash", "", "ulimit -c 0;"), "stale-address", "stale");
  expect(story("killed-in-capture"), 3, "no findings");
  expect(story("fail"), 3, "exited with status 7");
}

RECORDING("shells, forks and exec end up in one trace") {
  expect(story("fork-in-capture"), 0, "2 graphs with 2 nodes and 3 launches in 2 processes");
  expect_finding(story("forked-workers"), "stale-address", "stale");
  expect(story("exec"), 0, "10 launches in 2 processes");
  const Outcome ranks = run("sh -c \"for rank in 0 1 2; do RANK=\\$rank " + built("fake_program") + " stale; done\"");
  expect_finding(ranks, "stale-address", "stale");
  expect(ranks, 1, "ranks 0-2");
}

RECORDING("closing every descriptor loses nothing") { expect(story("close-everything"), 0, "100001 launches"); }

RECORDING("a log that cannot grow stops the recording, not the program") {
  const Outcome full = story("fill-the-disk");
  expect(full, 3, "could not be written");
  CHECK(full.out == "unharmed\n");
  expect(story("long-run", "--max-log-size 100KiB"), 3, "size cap");
}

RECORDING("the recorder's memory does not follow the length of the run") {
  const long brief = std::stol(story("short-run").out), lengthy = std::stol(story("long-run").out);
  CHECK(lengthy - brief < 2048);
  CHECK(std::filesystem::file_size(*this / "graphlint.trace") < 4'000'000);
}

RECORDING("SIGTERM reaches the program, even behind a shell, and ends the run normally") {
  for (const std::string wrapper : {"", "sh -c '\"$0\" \"$1\"; true'"}) {
    const Outcome outcome = shell("rm -f ready; " + serving(wrapper) + "kill -TERM $!; wait $!");
    expect(outcome, 0, "3 launches");
    CHECK(outcome.out == "stopping\n");
  }
}

RECORDING("a recording is readable while it is written, and after graphlint itself is killed") {
  const std::string stop_server =
      "; code=$?; log=$(ls graphlint.trace.raw-*/*-0.log); log=${log%-0.log}; kill ${log##*-}; exit $code";
  expect(shell(serving() + "kill -KILL $!; graphlint check graphlint.trace.raw-*" + stop_server), 3, "3 launches");
}

RECORDING("a timeout shows the launch that did not finish") {
  const Outcome outcome = story("serve", "--timeout 2");
  expect(outcome, 3, "--timeout");
  expect(outcome, 3, "program_processes.cpp");
}

RECORDING("with nothing to check, the message says why") {
  expect(run("true"), 4, "made no CUDA calls");
  expect(story("no-graphs"), 4, "made no graphs");
  expect(story("no-graphs", "--allow-empty"), 0, "made no graphs");
  expect(run(built("static_program")), 4, "statically linked");
  if (geteuid() != 0) return;
  shell("cp /bin/true setuid && chown nobody setuid && chmod u+s setuid");
  expect(run("./setuid", "--allow-empty"), 0, "nothing to check");
}

RECORDING("a run that fails leaves the previous trace as it was") {
  story("stale");
  const std::string before = read("graphlint.trace");
  write("notes.txt", "not a program");
  expect(run("./missing"), 2, "cannot run ./missing: No such file");
  expect(run("./notes.txt"), 2, "not executable");
  expect(run("false"), 3, "left as it was");
  expect(run(built("static_program")), 4, "left as it was");
  expect(story("clean", "--sarif missing/out.sarif"), 2, "cannot write missing/out.sarif");
  expect(story("clean", "-o missing/out.trace"), 2, "cannot write missing/out.trace");
  expect(story("clean", "-o notes.txt"), 2, "is not a graphlint trace");
  CHECK(read("graphlint.trace") == before);
  CHECK(shell("ls").out == "graphlint.trace\nnotes.txt\n");
}

RECORDING("-o expands its patterns") {
  expect(story("clean", "--no-check -o 'r%q{SLOT}.100%%.trace'", "SLOT=7"), 0, "recorded r7.100%.trace");
  expect(story("clean", "-o %q{UNSET_SLOT}"), 2, "UNSET_SLOT, which is not set");
  story("clean", "-o %h.%p.trace");
  CHECK(shell("ls \"$(uname -n)\".[0-9]*.trace").exit_code == 0);
}

RECORDING("an installation in a folder with a space still finds and preloads its recorder") {
  shell("mkdir 'my tools' && cp -r " + quoted(built_path("bin")) + " " + quoted(built_path("lib")) + " 'my tools'");
  expect(shell("'my tools/bin/graphlint' run -- " + built("fake_program") + " clean"), 0, "5 launches");
}

}  // namespace graphlint::test
