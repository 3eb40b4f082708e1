#include "tests/recorder/recording.h"

namespace graphlint::test {

RECORDING("every route to the driver is recorded") {
  expect_finding(story("linked"), "stale-address", "linked");
  for (const std::string route : {"dlsym", "default", "runtime", "per-thread"}) {
    CAPTURE(route);
    expect_finding(run(built("fake_routes") + " " + route), "stale-address", "routes");
  }
}

RECORDING("another preloaded dlsym hook keeps working, and may call ours before we are initialised") {
  // Into the program alone, since a sanitized graphlint would not survive it.
  const Outcome outcome = run("sh -c 'LD_PRELOAD=$LD_PRELOAD:$0 exec \"$1\" dlsym' " + built("libother_hook.so") + " " +
                              built("fake_routes"));
  expect_finding(outcome, "stale-address", "routes");
  CHECK(outcome.out == "the other hook saw a launch\n");
}

RECORDING("a library opened with RTLD_DEEPBIND is recorded, is found by the caller's RPATH, and keeps its bindings") {
  for (const std::string how : {"plain", "deep", "deep-lazy"}) {
    CAPTURE(how);
    const Outcome outcome = run(built("fake_host") + " " + how + " libplugin.so");
    expect_finding(outcome, "stale-host-address", "plugin");
    CHECK(outcome.out == (how == "plain" ? "the program\n" : "the plugin\n"));
    const Events log(*this / "graphlint.trace");
    CHECK(log.all<events::Allocated>().size() == 1);
    CHECK(log.blind_spots().empty());
  }
}

RECORDING("a library that cannot be reached is a blind spot") {
  CHECK(contains(events_of(built("fake_host") + " namespace libplugin.so").blind_spots(),
                 "libplugin.so was loaded into another namespace"));
  CHECK(contains(events_of(built("fake_host") + " deep libbare_plugin.so").blind_spots(),
                 "libbare_plugin.so was opened with RTLD_DEEPBIND"));
}

RECORDING("an unknown entry point or version is passed through untouched, and named") {
  const Outcome outcome = run(built("fake_routes") + " future");
  expect(outcome, 1, "cuGraphTeleport was called in a form");
  expect(outcome, 1, "cuGraphUpload was called in a form");
  CHECK_FALSE(contains(outcome.err, "the program exited"));
}

RECORDING("the recorder's exports do not make a missing driver seem present") {
  CHECK(run(built("fake_routes") + " absent").out == "found 0, error 1, next 1\n");
}

RECORDING("results, errno and synchronisation are as without the recorder") {
  const Outcome bare = shell(built("fake_program") + " results");
  CHECK(bare.out == "2 1 1 0 0 errno 33, 0 synchronisations\n");
  CHECK(story("results").out == bare.out);
}

RECORDING("a process that never touches CUDA only leaves a mark") {
  const std::string preload = "GRAPHLINT_RAW_DIR=raw LD_PRELOAD=" + recorder();
  CHECK(shell(preload + " /bin/true && ls raw && stat -c %a raw").out == "loaded\n700\n");
  shell(preload + " " + built("fake_program") + " stale");
  CHECK(shell("stat -c %a raw/*.log").out == "600\n");
  expect(shell("graphlint check raw"), 1, "stale-address");
  expect(shell("graphlint check raw/*.log"), 1, "stale-address");
}

RECORDING("host memory is followed through free, delete, realloc and munmap, whichever malloc is used") {
  for (const std::string& preload : {std::string(), "LD_PRELOAD=" + built("libother_malloc.so")}) {
    for (const std::string name : {"free", "delete", "realloc", "munmap"})
      expect_finding(story(name, "", preload), "stale-host-address", name);
    expect(story("neighbours", "", preload), 0, "no findings");
  }
}

RECORDING("a returned stack frame is told from a live one") {
  expect_finding(story("returned-frame"), "stale-host-address", "returned-frame");
  expect(story("live-frame"), 0, "90 launches");
}

RECORDING("only the exception that leaves a capture is blamed") {
  expect_finding(story("throw"), "abandoned-capture", "throw");
  expect_finding(story("forgotten-end"), "abandoned-capture", "forgotten-end");
}

RECORDING("the public header reports blocks, pools and names, and is inert without graphlint") {
  const Outcome outcome = story("arena");
  expect_finding(outcome, "stale-address", "arena");
  expect(outcome, 1, "graph 1 (decode)");
  expect(outcome, 1, "\"weights\", 256 bytes");
  CHECK(shell(built("fake_program") + " arena").exit_code == 0);
}

RECORDING("each device has its own synchronisation and its own reach") {
  expect(story("other-device"), 1, "[replay-race]");
  expect(story("same-device"), 0, "no findings");
  expect(story("unreachable-host"), 1, "[host-pointer-in-kernel]");
  expect(story("reachable-host"), 0, "no findings");
}

RECORDING("threads capture, launch and free at once") {
  expect(story("threads"), 0, "no findings; checked 800 graphs with 1600 nodes and 2400 launches");
}

RECORDING("graphs lists a graph's buffers") {
  story("clean");
  expect(shell("graphlint graphs"), 0, "launches  5");
  expect(shell("graphlint graphs --graph 1"), 0, "input, never refreshed between replays");
  expect(shell("graphlint graphs --graph 1 --json"), 0, "\"never_refreshed\": true");
  expect(shell("graphlint graphs --graph 2"), 2, "there is no graph 2");
}

}  // namespace graphlint::test
