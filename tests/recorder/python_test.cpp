#include <map>

#include "tests/recorder/pythons.h"

namespace graphlint::test {

RECORDING("findings have Python's lines and names, in any thread, and point at the raise that leaves a capture") {
  for (const std::string& command : python_commands()) {
    CAPTURE(command);
    const Outcome stale = run(command + " stale", "--verbose");
    expect_finding(stale, "stale-address", "stale");
    expect(stale, 1, "größe_ändern at tests/recorder/stories.py");
    expect_finding(run(command + " raise"), "abandoned-capture", "raise");
  }
}

RECORDING("a thread that runs only library code is placed at the line that started it") {
  for (const std::string& command : python_commands()) {
    CAPTURE(command);
    expect_finding(run(command + " thread"), "stale-address", "thread");
  }
}

RECORDING("CuPy's blocks name their allocator, and a release says whether this thread's collector made it") {
  for (const std::string& command : python_commands()) {
    CAPTURE(command);
    const Events log = events_of(command + " blocks");
    std::map<events::Address, std::string> allocators;
    for (const auto& block : log.all<events::Allocated>()) allocators[block.address] = log.name(block.allocator);
    CHECK(allocators[0x1000] == "cupy");
    CHECK(allocators[0x9000] == "cupy-pinned");
    std::map<events::Address, bool> by_collector;
    for (const auto& released : log.all<events::Released>()) by_collector[released.address] = released.by_collector;
    CHECK(by_collector ==
          std::map<events::Address, bool>{{0x1000, false}, {0x2000, true}, {0x3000, false}, {0x9000, false}});
  }
}

}  // namespace graphlint::test
