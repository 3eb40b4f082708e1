// Says which of PyTorch's operators, and which module, each piece of work belongs to.
#pragma once

#include "trace/events/types.h"

namespace graphlint::recorder::torch {

void on_capture_began();

// Just before this thread's work, or its failure, is logged.
void log_operator();

void note_block_of_operator(events::Address address);

}  // namespace graphlint::recorder::torch
