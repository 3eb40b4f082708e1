// Says which of PyTorch's operators, and which module, each piece of work belongs to.
#pragma once

#include "trace/events/types.h"

namespace graphlint::recorder::torch {

void on_capture_began();
void on_step_began();

// From now on, whether or not there is a capture. Cheap once it has succeeded.
void watch_throughout();

// The number of the call of PyTorch's own operator that this thread's latest work was logged under, or 0.
std::uint64_t logged_builtin_call();

// Just before this thread's work, or its failure, is logged.
void log_operator();

void note_block_of_operator(events::Address address);

}  // namespace graphlint::recorder::torch
