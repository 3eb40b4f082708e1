// Which test was running when.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <string_view>

#include "model/calls.h"
#include "trace/error.h"

namespace graphlint::model {

struct Test {
  std::uint64_t began = 0;  // a serial
  std::string id, allowed_rules;

  [[nodiscard]] bool allows(std::string_view rule) const {
    return (',' + allowed_rules + ',').find(',' + std::string(rule) + ',') != std::string::npos;
  }
};

class Tests {
 public:
  explicit Tests(const Calls& calls) : calls_(calls) {}

  void on(const events::TestEntered& entered) {
    constexpr std::size_t kMostBytes = std::size_t{512} << 20;
    if ((bytes_ += sizeof(Test) + entered.test.size() + entered.allowed_rules.size()) > kMostBytes)
      throw DamagedTrace("a process's tests take more than the limit of 512 MiB");
    tests_.push_back({calls_.resolve({}).serial, entered.test, entered.allowed_rules});
  }

  // Both are null outside tests.
  [[nodiscard]] const Test* current() const { return tests_.empty() ? nullptr : named(tests_.back()); }
  [[nodiscard]] const Test* at(std::uint64_t serial) const {
    const auto later = std::ranges::upper_bound(tests_, serial, {}, &Test::began);
    return later == tests_.begin() ? nullptr : named(*std::prev(later));
  }

 private:
  static const Test* named(const Test& test) { return test.id.empty() ? nullptr : &test; }

  const Calls& calls_;
  std::deque<Test> tests_;
  std::size_t bytes_ = 0;
};

}  // namespace graphlint::model
