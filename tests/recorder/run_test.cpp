// How `graphlint run` starts and stops a program, and what it says and leaves behind.
#include <unistd.h>

#include "tests/recorder/recording.h"

namespace graphlint::test {

RECORDING("SIGTERM reaches the program, even behind a shell, and ends the run normally") {
  for (const std::string wrapper : {"", "sh -c '\"$0\" \"$1\"; true'"}) {
    const Outcome outcome = shell("rm -f ready; " + serving(wrapper) + "kill -TERM $!; wait $!");
    expect(outcome, 0, "3 launches");
    CHECK(outcome.out == "stopping\n");
  }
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
  const bool is_honoured =
      shell("findmnt -no OPTIONS -T . | grep -qv nosuid && grep -q 'NoNewPrivs:.0' /proc/self/status").exit_code == 0;
  expect(run("./setuid"), 4, is_honoured ? "it is setuid" : "made no CUDA calls");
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

RECORDING("processes that outlive the program are a blind spot") {
  const std::string program = "sh -c '\"$0\" clean; sleep 60 & echo $! >job' " + built("fake_program");
  expect(run(program), 0, "outlived it");
  shell("kill $(cat job)");
  expect(shell("graphlint check"), 0, "outlived it");
  CHECK_FALSE(contains(story("clean").err, "outlived it"));
}

RECORDING("a program without debug information is not looked up through debuginfod") {
  shell("strip -g -o stripped " + built("fake_program"));
  const std::string server = "DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache ";
  expect(run("./stripped stale", "", server), 1, "[stale-address]");
  shell("GRAPHLINT_RAW_DIR=raw LD_PRELOAD=" + recorder() + " ./stripped stale");
  expect(shell(server + "graphlint check raw"), 1, "[stale-address]");
  CHECK_FALSE(std::filesystem::exists(*this / "cache"));  // the client makes it before its first request
}

RECORDING("raw logs are private to their user, whatever the umask") {
  const std::string program = "sh -c '\"$0\" clean; stat -c %a $GRAPHLINT_RAW_DIR $GRAPHLINT_RAW_DIR/*' ";
  CHECK(run(program + built("fake_program"), "", "umask 0;").out == "700\n600\n600\n");
}

}  // namespace graphlint::test
