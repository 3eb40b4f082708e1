// Runs the test programs under the built graphlint.
#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>

#include "tests/recorder/events.h"
#include "tests/support/files.h"

namespace graphlint::test {

// GRAPHLINT_TEST_STAND_INS names a folder whose files are used in place of those of the same name.
inline std::string built(const std::string& name) {
  const char* stand_ins = std::getenv("GRAPHLINT_TEST_STAND_INS");
  const bool has_stand_in = stand_ins != nullptr && std::filesystem::is_regular_file(Path(stand_ins) / name);
  return quoted(has_stand_in ? Path(stand_ins) / name : built_path("tests/recorder/" + name));
}

inline std::string recorder() { return quoted(built_path("lib/graphlint/libgraphlint_recorder.so")); }

// Starts a server under graphlint, and waits until it hangs.
inline std::string serving(const std::string& wrapper = "") {
  return "graphlint run -- " + wrapper + " " + built("fake_program") +
         " serve & for try in $(seq 400); do [ -e ready ] || sleep 0.05; done; ";
}

struct Recording : Scratch {
  Outcome run(const std::string& command, const std::string& options = "", const std::string& before = "") const {
    return shell(before + " graphlint run --source-root " + quoted(source_path("")) + " " + options + " -- " + command);
  }
  Outcome story(const std::string& name, const std::string& options = "", const std::string& before = "") const {
    return run(built("fake_program") + " " + name, options, before);
  }

  // The command must succeed.
  Events events_of(const std::string& command) const {
    const Outcome outcome = shell("rm -rf raw; GRAPHLINT_RAW_DIR=raw LD_PRELOAD=" + recorder() + " " + command);
    REQUIRE_MESSAGE(outcome.exit_code == 0, outcome.err);
    return Events(*this / "raw");
  }
  Events events_of_story(const std::string& name) const { return events_of(built("fake_program") + " " + name); }
};

#define RECORDING(title) TEST_CASE_FIXTURE(Recording, title)

// One finding, at the line that ends in "cause: MARK".
inline void expect_finding(const Outcome& outcome, const std::string& rule, const std::string& mark) {
  expect(outcome, 1, "[" + rule + "]");
  expect(outcome, 1, "cause: " + mark + "\n");
  expect(outcome, 1, "graphlint: 1 ");
}

}  // namespace graphlint::test
