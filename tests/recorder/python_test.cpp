// GRAPHLINT_TEST_PYTHONS lists the interpreters to test, separated by colons; the default is python3.
#include <cstdlib>
#include <sstream>

#include "tests/recorder/recording.h"

namespace graphlint::test {

RECORDING("findings have Python's lines and names, in any thread, and point at the raise that leaves a capture") {
  const char* listed = std::getenv("GRAPHLINT_TEST_PYTHONS");
  std::istringstream interpreters(listed != nullptr ? listed : "python3");
  for (std::string python; std::getline(interpreters, python, ':');) {
    CAPTURE(python);
    const std::string command =
        quoted(Path(python)) + " " + quoted(source_path("tests/recorder/stories.py")) + " " + built("libcuda.so.1");
    const Outcome stale = run(command + " stale", "--verbose");
    expect_finding(stale, "stale-address", "stale");
    expect(stale, 1, "größe_ändern at tests/recorder/stories.py");
    expect_finding(run(command + " raise"), "abandoned-capture", "raise");
  }
}

}  // namespace graphlint::test
