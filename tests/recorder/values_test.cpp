// --probe values, against a driver that runs the probe's arithmetic on the host.
#include <bit>

#include "tests/recorder/recording.h"

namespace graphlint::test {
namespace {

struct Valued : Recording {
  Outcome probed(const std::string& name, const std::string& options = "", const std::string& before = "") const {
    return story(name, "--probe values " + options, before + " FAKE_REAL_MEMORY=1");
  }
  [[nodiscard]] std::string bare(const std::string& name) const {
    return shell("FAKE_REAL_MEMORY=1 " + built("fake_program") + " " + name).out;
  }
  [[nodiscard]] Events log() const { return Events(*this / "graphlint.trace"); }
};

#define VALUED(title) TEST_CASE_FIXTURE(Valued, title)

}  // namespace

VALUED("a NaN is traced to its node, launch and element, with the other probe too, and results stay the same") {
  for (const std::string options : {"", "--probe progress"}) {
    const Outcome outcome = probed("nan-in-launch-3", options);
    expect_finding(outcome, "nan-in-replay", "divide");
    expect(outcome, 1, "error[nan-in-replay]: a NaN arises in launch 3 of graph 1");
    expect(outcome, 1, "element 3 of argument 3 (float32[4])");
    expect(outcome, 1, "copies it to the host");
    CHECK(outcome.out == bare("nan-in-launch-3"));
  }
}

VALUED("the summary says which launches were kept") {
  expect(probed("no-nan"), 0, "fingerprints were kept for 10 of 10 launches and 30 eager actions");
  expect(probed("no-nan", "--probe-launches 4-6"), 0, "for 3 of 10 launches (4-6 of graph 1) and 12 eager actions");
  expect(probed("no-nan", "--probe-launches ' 9 -'"), 0, "for 2 of 10 launches (9-10 of graph 1)");
  expect(probed("no-nan", "--probe-launches 1"), 0, "for 1 of 10 launches (1-1 of graph 1)");
}

VALUED("the search for NaN goes on when the budget is spent, and outside the chosen launches") {
  const Outcome spent = probed("nan-in-launch-5000", "", "GRAPHLINT_MAX_VALUE_BYTES=10000");
  expect(spent, 1, "a NaN arises in launch 5000 of graph 1");
  expect(spent, 1, "after their budget was spent");
  CHECK(log().all<events::ValuesSeen>().size() < 200);
  expect(probed("no-nan", "", "GRAPHLINT_MAX_VALUE_BYTES=1G"), 0, "GRAPHLINT_MAX_VALUE_BYTES is not a number of bytes");
  expect(probed("nan-in-launch-3", "--probe-launches 1-1"), 1, "a NaN arises in launch 3 of graph 1");
}

VALUED("a NaN in padding that nothing reads is quiet, and costs neither memory nor room in the trace") {
  const auto peak_of = [this](const std::string& name) {
    const Outcome outcome = probed(name, "--probe-launches 1-2 --max-log-size 8M");
    expect(outcome, 0, "no findings");
    CHECK(log().all<events::ValuesSeen>().size() < 10);
    return std::stol(outcome.out.substr(outcome.out.rfind('\n', outcome.out.size() - 2)));
  };
  const long few = peak_of("some-padding");
  CHECK(peak_of("much-padding") < few + 8 * 1024);
  CHECK(std::filesystem::file_size(*this / "graphlint.trace") < 400'000);
}

VALUED("values that arrive late belong to their own launch") {
  expect(probed("nan-in-queued-launch"), 1, "a NaN arises in launch 17 of graph 1");
}

VALUED("setters and updates change what is read") {
  const Outcome set = probed("nan-after-setter");
  expect_finding(set, "nan-in-replay", "setter");
  expect(set, 1, "launch 3 of graph 1");
  const Outcome child = probed("nan-in-child");
  expect_finding(child, "nan-in-replay", "divide");
  expect(child, 1, "a NaN arises in launch 4 of");
}

VALUED("memory that was freed, and a misaligned pointer, are not read") {
  CHECK(probed("unused-argument", "--no-check").out == "0\n");
  CHECK(log().all<events::ValuesSeen>().size() == 2);
}

VALUED("values survive a kill and a fault") {
  expect(probed("nan-and-killed"), 1, "a NaN arises in launch 1 of graph 1");
  probed("nan-before-fault");
  CHECK(log().all<events::ValuesSeen>().back().actions.back().operands.back().nan_rows != 0);
}

VALUED("eager work is fingerprinted with its signature's types, and a NaN in it is no replay's") {
  expect(probed("eager-values", "--allow-empty"), 0, "no findings");
  const Events events = log();
  const events::OperandValues means = events.all<events::ValuesSeen>().at(2).actions.at(0).operands.at(2);
  CHECK(events.all<events::LayoutDefined>().at(static_cast<std::size_t>(means.layout) - 1).type == "float32");
  CHECK(means.role == events::OperandValues::Role::kWritten);
  REQUIRE(means.rows.size() == 4);
  CHECK(std::bit_cast<float>(means.rows[3].squares) == 4);
  expect(probed("values-from-threads", "--allow-empty"), 0, "and 1206 eager actions");
}

VALUED("a values probe that cannot load leaves the program running, and the run incomplete") {
  const Outcome outcome = probed("no-nan", "", "FAKE_HAS_NO_COMPILER=1");
  expect(outcome, 3, "the values probe's kernels did not load");
  CHECK(outcome.out == bare("no-nan"));
}

VALUED("a run is compared with its reference by run, check and dot") {
  REQUIRE(probed("weighing-eagerly", "--no-check -o eager.trace").exit_code == 0);
  const Outcome right = story("weighing-recaptured", "--against eager.trace", "FAKE_REAL_MEMORY=1");
  expect(right, 0, "8 results in 4 of 4 launches were compared with the reference");
  const Outcome frozen = story("weighing-frozen", "--against eager.trace --html page.html", "FAKE_REAL_MEMORY=1");
  expect_finding(frozen, "frozen-argument", "weigh");
  expect(frozen, 1, "captured with argument 3=1");
  expect(frozen, 1, "the reference has 2 in the step of launch 2, and 3, 4 after it");
  CHECK(contains(trace::read_file(*this / "page.html"), "differs by"));
  expect(shell("graphlint check --against eager.trace"), 1, "[frozen-argument]");
  expect(shell("graphlint dot - --against eager.trace"), 0, "differs by");
  expect(shell("graphlint check"), 0, "values were not compared");
}

VALUED("a reference that cannot serve is refused before the program starts, and is never replaced") {
  REQUIRE(story("weighing-eagerly", "--no-check -o plain.trace", "FAKE_REAL_MEMORY=1").exit_code == 0);
  expect(run("touch started", "--against plain.trace"), 2, "plain.trace has no fingerprints");
  expect(run("touch started", "--against missing.trace"), 2, "missing.trace");
  expect(run("touch started", "--against plain.trace -o ./plain.trace"), 2, "would replace its own reference");
  CHECK_FALSE(std::filesystem::exists(*this / "started"));
}

VALUED("a trace without fingerprints, or another program's reference, is no pass") {
  probed("weighing-eagerly", "--no-check -o eager.trace");
  expect(probed("no-nan", "--against eager.trace"), 3, "is it a run of the same program?");
  story("weighing-frozen", "", "FAKE_REAL_MEMORY=1");
  expect(shell("graphlint check --against eager.trace"), 3, "record it with --probe values");
}

VALUED("a bad range of launches is refused before the program starts") {
  for (const auto& [range, reason] : {std::pair{"0-3", "counted from 1"},
                                      {"7-2", "smaller than its first"},
                                      {"-4", "such as 5-20"},
                                      {"1-2-3", "such as 5-20"},
                                      {"1.5", "whole numbers"},
                                      {"all", "such as 5-20"},
                                      {"1-99999999999999999999", "such as 5-20"}}) {
    expect(run("touch started", std::string("--probe values --probe-launches=") + range), 2, reason);
  }
  expect(run("touch started", "--probe-launches 1-2"), 2, "needs --probe values");
  CHECK_FALSE(std::filesystem::exists(*this / "started"));
}

}  // namespace graphlint::test
