// What the host still does around a graph's launches, which is what keeps the graph from paying.
#pragma once

#include <map>
#include <vector>

#include "analyzers/refreshes.h"

namespace graphlint::analyzers {

struct Upkeep {
  enum class Kind : std::uint8_t { kCopiedIn, kEagerLaunch, kWait };
  struct Item {
    Kind kind{};
    model::Call call;
    std::uint64_t amount = 0;  // bytes that are copied in, or else how often
  };
  using Items = std::map<std::pair<Kind, const model::Stack*>, Item>;

  std::uint64_t launches = 0;  // that follow another launch, with no capture in between
  Items items;                 // in the gaps before those
};

class UpkeepMeter {
 public:
  void on_work(const model::Action& action);
  void on_wait(const model::Call& call);
  void on_capture() { is_between_launches_ = false; }
  void on_launch(const model::Launch& launch, Upkeep& upkeep);

 private:
  Refreshes refreshes_{0};
  Upkeep::Items gap_;
  std::uint64_t latest_copy_ = 0;  // the number of its operator's call
  bool is_between_launches_ = false;
};

}  // namespace graphlint::analyzers
