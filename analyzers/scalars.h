// The numbers that an action was given by value, in one form for eager work and for nodes.
#pragma once

#include <bit>
#include <string>
#include <vector>

#include "model/reading.h"

namespace graphlint::analyzers {

struct Scalar {
  std::uint32_t argument = 0;  // the operator's, or the offset in the kernel's arguments
  std::uint16_t position = 0;  // in a list
  bool is_real = false;
  std::uint64_t bits = 0;  // of a double or a signed integer

  [[nodiscard]] double real() const { return std::bit_cast<double>(bits); }
  [[nodiscard]] std::int64_t integer() const { return static_cast<std::int64_t>(bits); }
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool is_same_argument(const Scalar& other) const {
    return argument == other.argument && position == other.position;
  }
  bool operator==(const Scalar&) const = default;
};

// Its operator's if its operands are, and otherwise its kernel's.
std::vector<Scalar> scalars_of(const model::ActionValues& action);
std::vector<Scalar> scalars_of_operator(const model::OperatorCall& call);
std::vector<Scalar> scalars_of_kernel(const model::Action& action);

// "lr", "argument 3", "byte 12 of argument 3"
std::string name_of(const Scalar& scalar, const model::Worker& worker, bool is_operators);

}  // namespace graphlint::analyzers
