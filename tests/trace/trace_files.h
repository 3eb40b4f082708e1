// Traces that a test writes or damages, and then gives to the built graphlint.
#pragma once

#include <doctest/doctest.h>

#include "tests/support/files.h"
#include "tests/support/scenario.h"
#include "trace/events/raw_log.h"
#include "trace/writer.h"

namespace graphlint::test {

inline std::string shipped() { return trace::read_file(source_path("samples/traces/stale_address.bug.trace")); }

struct Files : Scratch {
  using Story = std::function<void(Scenario&, trace::TraceWriter&)>;

  void write_trace(const Story& story) const {
    trace::TraceWriter writer(*this / "graphlint.trace");
    Scenario scenario(&writer);
    story(scenario, writer);
    scenario.finish();
    writer.commit();
  }

  [[nodiscard]] Outcome check_written(const Story& story) const {
    write_trace(story);
    return check();
  }

  [[nodiscard]] Outcome check(std::string_view content) const {
    write("graphlint.trace", content);
    return check();
  }

  // AddressSanitizer reserves terabytes, so it cannot run under the cap.
  [[nodiscard]] Outcome check() const {
#ifdef GRAPHLINT_SANITIZED
    return shell("graphlint check");
#else
    return shell("ulimit -v 1048576; graphlint check");
#endif
  }
};

}  // namespace graphlint::test
