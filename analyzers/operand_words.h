// The words for an operand that the values probe read.
#pragma once

#include <string>

#include "model/reading.h"

namespace graphlint::analyzers {

std::string name_of(const model::Launched& launch);  // "launch 3 of graph 1"

// "`workspace` (float32[8, 256])", "its result (float32[4])"
std::string describe(const model::ActionValues& action, const model::OperandValues& operand);

// Of the rows whose bits are set, which begin with the element `first`: "row 7", "rows 5 to 7", "element 130".
std::string name_rows(const model::OperandValues& operand, std::uint64_t rows, std::uint64_t first);

// Whether they are some of its last rows, as padding is.
bool are_last_rows(const model::OperandValues& operand, std::uint64_t rows);
bool are_all_rows(const model::OperandValues& operand, std::uint64_t rows);

// Its declaration, if it is an operator's argument.
const events::Declaration* declaration_of(const model::ActionValues& action, const model::OperandValues& operand);

}  // namespace graphlint::analyzers
