#include <map>

#include "tests/recorder/pythons.h"

namespace graphlint::test {
namespace {

std::vector<std::string> naming_commands(const std::string& story) {
  std::vector<std::string> commands;
  for (const std::string& command : python_commands("naming_stories.py"))
    commands.push_back("env PYTHONPATH=" + quoted(source_path("python")) + " " + command + " " + story);
  return commands;
}

}  // namespace

RECORDING("Python names each kind of buffer and graph") {
  using Names = std::map<std::uint64_t, std::string>;
  for (const std::string& command : naming_commands("kinds")) {
    CAPTURE(command);
    Names buffers, graphs;
    for (const auto& named : events_of(command).all<events::Named>())
      (named.buffer != 0 ? buffers[named.buffer] : graphs[named.graph]) = named.name;
    CHECK(buffers == Names{{0x1000, "address"}, {0x2000, "tensor"}, {0x3000, "array"}, {0x4000, "Größe ?"}});
    CHECK(graphs == Names{{1, "handle"}, {2, "cupy"}, {3, "run"}, {4, "kept"}});
  }
}

RECORDING("a finding uses the names that Python gave") {
  for (const std::string& command : naming_commands("stale")) {
    CAPTURE(command);
    const Outcome outcome = run(command);
    expect_finding(outcome, "stale-address", "named");
    expect(outcome, 1, "block_table");
    expect(outcome, 1, "decode_step");
  }
}

RECORDING("what Python cannot name raises nothing, and is mentioned only when recorded") {
  for (const std::string& command : naming_commands("mistakes")) {
    CAPTURE(command);
    const Outcome alone = shell(command);
    expect(alone, 0, "recorded: False");
    CHECK(alone.err == "");
    const Outcome recorded = shell("GRAPHLINT_RAW_DIR=raw LD_PRELOAD=" + recorder() + " " + command);
    expect(recorded, 0, "recorded: True");
    expect(recorded, 0, "nothing was named 'list': a list is no tensor");
    expect(recorded, 0, "nothing was named 'sparse': not now");
    expect(recorded, 0, "nothing was named 'early': the graph's capture has not ended");
  }
}

}  // namespace graphlint::test
