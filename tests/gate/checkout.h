// A team's checkout of the server in adoption/, with the trace that a real GPU recorded of it.
#pragma once

#include <doctest/doctest.h>

#include <string>

#include "tests/support/files.h"

namespace graphlint::test {

class Checkout : public Scratch {
 public:
  explicit Checkout(const std::string& commit = "known") {
    write(".git/HEAD", "");
    switch_to(commit);
  }

  // `commit` is known, shifted or second.
  void switch_to(const std::string& commit) const {
    write("src/server.cu", trace::read_file(source_path("tests/gate/adoption") / commit / "server.cu"));
    write("graphlint.trace", trace::read_file(source_path("tests/traces/adoption." + commit + ".trace")));
  }

  // The traces were recorded with server.cu at the source root.
  static std::string check_command() { return "graphlint check --path-map server.cu=src/server.cu "; }
  Outcome check(const std::string& options = "") const { return shell(check_command() + options); }
};

inline void check_report(const Outcome& outcome, int exit_code, const std::string& part) {
  INFO("wanted: " << part << "\ngot: " << outcome.out << outcome.err);
  CHECK(outcome.exit_code == exit_code);
  CHECK(contains(outcome.out, part));
}

// One line that names the cause, and nothing else.
inline void check_refusal(const Outcome& outcome, const std::string& cause) {
  INFO("wanted: " << cause << "\ngot: " << outcome.out << outcome.err);
  CHECK(outcome.exit_code == 2);
  CHECK(outcome.out.empty());
  CHECK(outcome.err.starts_with("graphlint: "));
  CHECK(outcome.err.find('\n') == outcome.err.size() - 1);
  CHECK(contains(outcome.err, cause));
}

}  // namespace graphlint::test
