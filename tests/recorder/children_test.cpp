// Every process of a job is recorded, or named as lost.
#include <unistd.h>

#include <algorithm>

#include "tests/recorder/recording.h"

namespace graphlint::test {
namespace {

std::string lost_in(const Events& log) {
  std::string lines;
  for (const auto runs = log.all<events::RunEnded>(); const events::LostProcess& lost : runs.at(0).lost_processes)
    lines += lost.program + ": " + lost.why + (lost.used_cuda ? ", and used CUDA\n" : "\n");
  return lines;
}

std::string in_shell(const std::string& script) { return "sh -c '" + script + "' " + built("fake_program"); }

}  // namespace

RECORDING("a child with a cleared environment is recorded, however it is started, and keeps what it was given") {
  const Outcome bare = shell(built("fake_program") + " every-way");
  CHECK(bare.out.ends_with("it's me\n3 3, unchanged\n"));
  CHECK(story("every-way").out == bare.out);
  const Events log(*this / "graphlint.trace");
  CHECK(log.all<events::ProcessStarted>().size() == 13);
  CHECK(lost_in(log).empty());
}

RECORDING("a child whose LD_PRELOAD is reset is recorded, and still gets its own") {
  for (const std::string start : {"env -i", "env -u LD_PRELOAD", "LD_PRELOAD=", "GRAPHLINT_RAW_DIR="})
    expect_finding(run(in_shell(start + " \"$0\" stale")), "stale-address", "stale");
  const Outcome outcome =
      run("sh -c 'LD_PRELOAD=$0 \"$1\" dlsym' " + built("libother_hook.so") + " " + built("fake_routes"));
  expect_finding(outcome, "stale-address", "routes");
  CHECK(outcome.out == "the other hook saw a launch\n");
  expect(run(in_shell("env -i \"$0\" long-run"), "--max-log-size 100KiB"), 3, "size cap");
}

RECORDING("a child that is given another folder records into that") {
  CHECK(events_of(in_shell("GRAPHLINT_RAW_DIR=inner \"$0\" clean")).all<events::ProcessStarted>().empty());
  CHECK(Events(*this / "inner").all<events::GraphLaunched>().size() == 5);
}

RECORDING("a static or 32-bit child is named only if it mentions the driver") {
  shell("cp " + built("static_program") + " helper; cp helper engine; echo libcuda.so.1 >>engine");
  // The fifth byte of a program is its class.
  shell(R"(cp engine narrow; printf '\001' | dd of=narrow bs=1 seek=4 conv=notrunc)");
  const std::string job =
      in_shell("./helper; PATH=. engine; env PATH=. engine; ./narrow; /sbin/ldconfig -p; uname; \"$0\" clean");
  const std::string expected =
      "engine: it is statically linked\nnarrow: it is built for 32 bits or another processor\n";
  CHECK(lost_in(events_of(job)) == expected);
  run(job);
  CHECK(lost_in(Events(*this / "graphlint.trace")) == expected);
}

RECORDING("a process that cannot create its log is named") {
  CHECK(lost_in(events_of_story("no-descriptors-at-all")) ==
        "fake_program: it could not create its log, and used CUDA\n");
}

RECORDING("a child that runs as another user is named, unless it could neither use CUDA nor start what does") {
  if (geteuid() != 0) {
    MESSAGE("skipped: only root can change its user");
    return;
  }
  CHECK(lost_in(events_of_story("nobody")) ==
        "fake_program: it ran as another user, and used CUDA\nsh: it ran as another user\n");
  shell("cp /bin/true engine && chown nobody engine && chmod u+s engine");
  const bool is_honoured =
      shell("findmnt -no OPTIONS -T . | grep -qv nosuid && grep -q 'NoNewPrivs:.0' /proc/self/status").exit_code == 0;
  CHECK(lost_in(events_of("env ./engine")) ==
        (is_honoured ? "engine: it is setuid, setgid or has capabilities\n" : ""));
}

RECORDING("a worker was stopped by the job only if another process asked it to, and it died of nothing else") {
  const auto stopped = events_of_story("stopped-workers").all<events::ProcessEnded>();
  CHECK(stopped.size() == 6);
  CHECK(std::ranges::all_of(stopped, &events::ProcessEnded::stopped_by_job));
  const auto lost = events_of(in_shell("ulimit -c 0; \"$0\" lost-workers")).all<events::ProcessEnded>();
  CHECK(lost.size() == 4);
  CHECK(std::ranges::none_of(lost, &events::ProcessEnded::stopped_by_job));
  expect(story("stopped-workers", "--no-check"), 0, "recorded graphlint.trace\n");
  expect(story("lost-workers", "--no-check", "ulimit -c 0;"), 3, "incomplete");
}

}  // namespace graphlint::test
