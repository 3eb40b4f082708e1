// What the rules ask and say about an operand that the values probe read.
#pragma once

#include <string>

#include "model/reading.h"

namespace graphlint::analyzers {

std::string name_of(const model::Launched& launch);  // "launch 3 of graph 1"

// "`workspace` (float32[8, 256])", "its result (float32[4])"
std::string describe(const model::ActionValues& action, const model::OperandValues& operand);

// Its first part. `argument` is the operator's, or else an offset in the kernel's arguments.
std::string name_of_operand(const model::Worker& worker, bool is_operators, model::OperandValues::Role role,
                            std::uint32_t argument);

// Of the rows whose bits are set, which begin with the element `first`: "row 7", "rows 5 to 7", "element 130".
std::string name_rows(const model::OperandValues& operand, std::uint64_t rows, std::uint64_t first);

// Whether they are some of its last rows, as padding is.
bool are_last_rows(const model::OperandValues& operand, std::uint64_t rows);
bool are_all_rows(const model::OperandValues& operand, std::uint64_t rows);

bool is_touched_whole(const model::ActionValues& action, const model::OperandValues& operand);
bool ignores_old_contents(const model::ActionValues& action, const model::OperandValues& written);

// The declared inputs that the probe read no part of.
std::vector<const model::Use*> inputs_left_out(const model::ActionValues& action);

bool copies_to_host(const model::Action& action);
bool copies_from_host(const model::Action& action);

}  // namespace graphlint::analyzers
