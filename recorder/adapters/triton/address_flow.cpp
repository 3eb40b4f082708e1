#include "recorder/adapters/triton/address_flow.h"

#include <tuple>

namespace graphlint::recorder::triton {

AddressFlow::Value AddressFlow::add_value() {
  values_.emplace_back();
  return Value{values_.size() - 1};
}

AddressFlow::Value AddressFlow::add_argument(std::size_t index) {
  const Value value = add_value();
  facts(value).arguments.insert(index);
  return value;
}

AddressFlow::Value AddressFlow::add_carried(Value initial) {
  const Value carried = add_value();
  link(initial, carried, Link::kAddress);
  loop_entries_.push_back(edges_.back());
  return carried;
}

void AddressFlow::mark_loaded(Value value) { facts(value).is_loaded = true; }

void AddressFlow::link(Value from, Value to, Link link) { edges_.push_back({from, to, link}); }

void AddressFlow::use(Value value, Use use) { uses_.emplace_back(value, use); }

bool AddressFlow::pass_on(const Edge& edge) {
  if (edge.from == edge.to) return false;
  const Facts& from = facts(edge.from);
  Facts& to = facts(edge.to);
  const std::tuple before(to.arguments.size(), to.is_loaded, to.is_doubtful);
  to.is_loaded |= from.is_loaded;
  if (edge.link != Link::kInfluence) {
    to.arguments.insert(from.arguments.begin(), from.arguments.end());
    to.is_doubtful |= from.is_doubtful || edge.link == Link::kArithmetic;
  }
  return before != std::tuple(to.arguments.size(), to.is_loaded, to.is_doubtful);
}

// The edges are in the program's order, so only loops take further passes.
void AddressFlow::propagate() {
  for (bool changed = true; changed;) {
    changed = false;
    for (const Edge& edge : edges_) changed |= pass_on(edge);
  }
}

void AddressFlow::declare(std::vector<events::Declaration>& declarations) {
  using Direction = events::Declaration::Direction;
  propagate();
  for (const Edge& entry : loop_entries_)
    facts(entry.to).is_doubtful |= facts(entry.to).arguments != facts(entry.from).arguments;
  propagate();

  for (const auto& [value, use] : uses_) {
    const Facts& address = facts(value);
    for (const std::size_t index : address.arguments) {
      Direction& direction = declarations[index].direction;
      const Direction added = use == Use::kRead ? Direction::kRead : Direction::kWrite;
      if (use == Use::kEscape || address.is_doubtful) direction = Direction::kUnknown;
      if (direction != Direction::kUnknown)
        direction = direction == Direction::kUnused || direction == added ? added : Direction::kReadWrite;
      bool& is_indexed = declarations[index].is_indexed;
      is_indexed = direction != Direction::kUnknown && (is_indexed || address.is_loaded);
    }
  }
}

}  // namespace graphlint::recorder::triton
