// Whatever goes wrong, the program is not harmed, and all that was recorded is checked.
#include <optional>

#include "tests/recorder/recording.h"

namespace graphlint::test {
namespace {

// Runs a command in a folder of its own on a file system of this size. Nothing if this user may not make one.
std::optional<Outcome> on_small_disk(const Scratch& scratch, const std::string& size, const std::string& command) {
  if (scratch.shell("mkdir -p disk && unshare -Urm mount -t tmpfs none disk").exit_code != 0) {
    MESSAGE("skipped: a full disk needs user namespaces");
    return std::nullopt;
  }
  scratch.write("commands", "mount -t tmpfs -o size=" + size + " none disk && cd disk || exit 99\n" + command);
  return scratch.shell("unshare -Urm sh commands");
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

RECORDING("a fork while other threads are inside the recorder hangs nothing") {
  expect(story("fork-beside-threads", "--timeout 60"), 0, "800 graphs");
}

RECORDING("a log that cannot grow stops the recording, not the program") {
  for (const std::string name : {"file-size-limit", "no-descriptors-left"}) {
    const Outcome outcome = story(name);
    expect(outcome, 3, "could not be written");
    CHECK(outcome.out == "unharmed\n");
  }
}

RECORDING("the size cap stops the recording in the same way") {
  const Outcome capped = story("stale-long-run", "--max-log-size 100KiB");
  expect_finding(capped, "stale-address", "stale");
  expect(capped, 1, "incomplete: process 1: its log reached the size cap");
  CHECK(capped.out == "unharmed\n");
  expect(story("clean", "--max-log-size=-1"), 0, "5 launches");
  const Outcome ignored = story("clean", "", "GRAPHLINT_MAX_LOG_BYTES=1GiB");
  expect(ignored, 0, "GRAPHLINT_MAX_LOG_BYTES is not a number of bytes");
  expect(ignored, 0, "5 launches");
}

RECORDING("a long log is packed while the program runs, and survives a kill of either process") {
  const std::string until_packed = "graphlint run -- sh -c 'echo $$ >pid; exec \"$0\" long-then-wait' " +
                                   built("fake_program") +
                                   " & for try in $(seq 1200); do [ -e ready -a -e *.raw-*/*.packed -a ! -e "
                                   "*.raw-*/*.log.2 ] 2>/dev/null || sleep 0.05; done; "
                                   "ls *.raw-*/*.packed >/dev/null || exit 99; ";
  SUBCASE("the program") { expect(shell(until_packed + "kill -KILL $(cat pid); wait $!"), 3, "6000000 launches"); }
  SUBCASE("graphlint") {
    expect(shell(until_packed + "kill -KILL $! $(cat pid); graphlint check *.raw-*"), 3, "6000000 launches");
  }
}

RECORDING("a disk that the log fills loses neither the recording nor the previous trace") {
  const std::string run = "graphlint run -- " + built("fake_program");
  // The shell takes the last pages, for which the log's next window was too large.
  const auto outcome = on_small_disk(*this, "1m",
                                     run + " clean 2>/dev/null; cp graphlint.trace ../before\n" +
                                         "graphlint run -- sh -c '\"$0\" stale-long-run; cat /dev/zero >rest; true' " +
                                         built("fake_program") + "\ncode=$?; cp -r . ../after; exit $code");
  if (!outcome) return;
  CHECK(outcome->out == "unharmed\n");
  for (const char* text : {"[stale-address]", "incomplete", "No space left on device; the recording is kept in"})
    expect(*outcome, 2, text);
  CHECK(read("after/graphlint.trace") == read("before"));
  expect(shell("graphlint check after/graphlint.trace.raw-*"), 1, "could not be written");
}

RECORDING("a disk that is full when CUDA is first used gives an incomplete recording, not an empty one") {
  const auto outcome = on_small_disk(
      *this, "256k",
      "graphlint run -- sh -c 'cat /dev/zero >rest; \"$0\" stale-long-run; rm rest' " + built("fake_program"));
  if (!outcome) return;
  CHECK(outcome->out == "unharmed\n");
  expect(*outcome, 3, "could not be written");
}

RECORDING("a report that does not fit is an error, and the trace stays") {
  expect(story("stale", "--json /dev/full"), 2, "cannot write /dev/full: No space left on device");
  expect(shell("graphlint check"), 1, "[stale-address]");
}

RECORDING("a recording is readable while it is written, and after graphlint itself is killed") {
  const std::string stop_server =
      "; code=$?; log=$(ls graphlint.trace.raw-*/*-0.log); log=${log%-0.log}; kill ${log##*-}; exit $code";
  expect(shell(serving() + "kill -KILL $!; graphlint check graphlint.trace.raw-*" + stop_server), 3, "3 launches");
}

}  // namespace graphlint::test
