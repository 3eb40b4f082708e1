// Follows a kernel's arguments through its values, to the loads and stores that use them as addresses.
#pragma once

#include <cstddef>
#include <set>
#include <vector>

#include "trace/events/types.h"

namespace graphlint::recorder::triton {

class AddressFlow {
 public:
  enum class Value : std::size_t {};

  // What a value passes on to one that is made from it. Each includes the one before.
  enum class Link {
    kInfluence,   // only that it depends on loaded data
    kArithmetic,  // also the arguments in it, though any of them may be the address and the others offsets
    kAddress,     // the arguments that it points into
  };

  // kEscape is any use that is not understood.
  enum class Use { kRead, kWrite, kEscape };

  Value add_value();
  Value add_argument(std::size_t index);
  void mark_loaded(Value value);
  void link(Value from, Value to, Link link);
  void use(Value value, Use use);

  // A loop's variable. If the loop points it into another argument, what it touches depends on the trip count.
  Value add_carried(Value initial);

  // Gives a direction to each declaration that is kUnused so far, and whose argument is used.
  void declare(std::vector<events::Declaration>& declarations);

 private:
  struct Facts {
    std::set<std::size_t> arguments;
    bool is_loaded = false, is_doubtful = false;
  };
  struct Edge {
    Value from, to;
    Link link;
  };

  Facts& facts(Value value) { return values_[static_cast<std::size_t>(value)]; }
  bool pass_on(const Edge& edge);
  void propagate();

  std::vector<Facts> values_;
  std::vector<Edge> edges_, loop_entries_;
  std::vector<std::pair<Value, Use>> uses_;
};

}  // namespace graphlint::recorder::triton
