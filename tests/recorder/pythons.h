// GRAPHLINT_TEST_PYTHONS lists the interpreters to test, separated by colons; the default is python3.
#pragma once

#include "tests/recorder/needs.h"
#include "tests/recorder/recording.h"

namespace graphlint::test {

// For each interpreter, the command that runs a script of this folder with the fake driver.
inline std::vector<std::string> python_commands(
    const std::string& script = "stories.py",
    const std::vector<std::string>& pythons = paths_in("GRAPHLINT_TEST_PYTHONS", "python3")) {
  std::vector<std::string> commands;
  commands.reserve(pythons.size());
  for (const std::string& python : pythons) {
    commands.push_back(quoted(Path(python)) + " -B " + quoted(source_path("tests/recorder/" + script)) + " " +
                       built("libcuda.so.1"));
  }
  return commands;
}

}  // namespace graphlint::test
