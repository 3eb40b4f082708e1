// The parts of an address reservation that had memory behind them and have lost it.
#pragma once

#include <memory>

#include "model/call.h"

namespace graphlint::model {

class UnmappedRanges {
 public:
  UnmappedRanges();
  ~UnmappedRanges();

  void unmap(Address begin, Address end, const Call& call);
  void map(Address begin, Address end);

  // The call that unmapped any part of the range, or null.
  [[nodiscard]] const Call* find(Address begin, Address end) const;

 private:
  struct Ranges;
  std::unique_ptr<Ranges> ranges_;
};

}  // namespace graphlint::model
