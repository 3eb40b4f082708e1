// The accesses to one allocation that a later one could still race with.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "model/conflict.h"

namespace graphlint::model {

struct AccessHistory {
  struct Eager {
    Epoch epoch;
    StreamName stream;
    Touch touch;
    Worker worker;

    [[nodiscard]] Conflict::Side side(const Allocation& of) const { return {&of, touch, worker, stream}; }
  };

  struct Launched {
    Epoch epoch;
    StreamName stream;
    Call call;
    std::shared_ptr<const GraphInfo> graph;
    std::weak_ptr<Executable> executable;
    std::shared_ptr<const GraphTouches> touches;

    [[nodiscard]] Conflict::Side side(const Allocation& of, const GraphTouches::Entry& entry) const {
      return {&of, entry.touch, entry.worker, stream, graph.get(), call, executable.lock()};
    }
  };

  std::vector<Eager> eager;
  std::vector<Launched> launched;

  // Executables that have met every access here, and whose launches are left out until another comes. Either one
  // that writes, or any number that only read.
  using Watchers = std::unordered_map<Executable*, std::shared_ptr<const GraphTouches>>;
  std::unique_ptr<Watchers> watchers;

  std::uint64_t latest_serial = 0;
  Epoch forgotten;  // the latest access that had to make room
  bool forgotten_write = false;
};

}  // namespace graphlint::model
