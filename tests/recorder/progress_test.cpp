// --probe progress, against a driver that does on the host what the markers' kernels would do.
#include "tests/recorder/recording.h"

namespace graphlint::test {
namespace {

const std::string kProbe = "--probe progress";

// Runs the command when the story has stood still for five seconds.
std::string once_still(const std::string& story, const std::string& command) {
  return "graphlint run --source-root " + quoted(source_path("")) + " " + kProbe + " -- " + built("fake_program") +
         " " + story + " & for try in $(seq 600); do [ -e ready ] || sleep 0.05; done; " + command;
}

}  // namespace

RECORDING("a fault is placed at its node among parallel ones, and without the probe the help names it") {
  const Outcome probed = story("fault-in-branch", kProbe);
  expect_finding(probed, "replay-fault", "branch");
  expect(probed, 1, "error[replay-fault]: the GPU faulted in launch 1 of graph 1");
  expect(story("fault-in-branch"), 1, "--probe progress");
}

RECORDING("markers survive an update and a refused destruction, and outlive their executable") {
  const Outcome outcome = story("fault-after-update", kProbe);
  expect(outcome, 1, "the GPU faulted in launch 3 of graph 1");
  expect(outcome, 1, "cause: chain\n");
}

RECORDING("a child graph that was replaced has markers too") {
  const Outcome outcome = story("fault-in-child", kProbe);
  expect_finding(outcome, "replay-fault", "chain");
  expect(outcome, 1, "launch 2 of");
}

RECORDING("the program sees the same graphs, results and blamed nodes") {
  const Outcome bare = shell(built("fake_program") + " refused-updates");
  CHECK(contains(bare.out, "update 910"));
  CHECK(story("refused-updates", kProbe + " --no-check").out == bare.out);
}

RECORDING("a hang is found in the raw logs while it lasts, and when the run is stopped") {
  const Outcome outcome =
      shell(once_still("hang-in-node", "graphlint check graphlint.trace.raw-* > live.txt; kill -TERM $!; wait $!"));
  expect_finding(outcome, "replay-hang", "hang");
  expect(outcome, 1, "launch 2 of graph 1 hangs");
  expect(outcome, 1, "process 1 stands in launch 2 of graph 1, in hang_if");
  CHECK(contains(trace::read_file(*this / "live.txt"), "launch 2 of graph 1 hangs"));
}

RECORDING("a stall that ended is no hang") {
  expect(shell(once_still("slow-node", "kill -TERM $!; wait $!")), 0, "no findings");
  CHECK(Events(*this / "graphlint.trace").all<events::ProgressSeen>().at(0).seconds == 3);
}

RECORDING("a probe that cannot work leaves the program running, and says so") {
  const Outcome unloaded = story("fault-in-child", kProbe + " --no-check", "FAKE_HAS_NO_COMPILER=1");
  CHECK(unloaded.out == shell(built("fake_program") + " fault-in-child").out);
  CHECK(contains(Events(*this / "graphlint.trace").blind_spots(), "their kernels did not load"));

  const Outcome refused = story("refused-markers", kProbe);
  expect(refused, 3, "instantiate 0");
  expect(refused, 3, "the driver refused their nodes");
}

RECORDING("markers that cannot be removed from a graph with an allocation node are hidden, and serve again") {
  const Outcome bare = shell(built("fake_program") + " fault-beside-allocation");
  CHECK(contains(bare.out, "3 nodes, 1 roots from 0, 2 edges from 0>1: 0/1 1/1 1/0"));
  for (const std::string probes : {"progress", "progress,values"}) {
    const Outcome probed = story("fault-beside-allocation", "--probe " + probes, "FAKE_REAL_MEMORY=1");
    CHECK(probed.out == bare.out);
    expect(probed, 1, "cause: beside allocation\n");
    CHECK_FALSE(contains(Events(*this / "graphlint.trace").blind_spots(), "graph"));
  }
}

RECORDING("an unknown probe is refused before the program starts, and a known one may be named twice") {
  expect(run("touch started", "--probe progres"), 2, "progress");
  expect(run("touch started", "--probe progress,everything"), 2, "everything");
  expect(run("touch started", "--probe ,"), 2, "the name of a probe");
  CHECK_FALSE(std::filesystem::exists(*this / "started"));
  expect(story("fault-in-branch", "--probe 'progress, progress' --probe progress"), 1, "in launch 1");
}

}  // namespace graphlint::test
