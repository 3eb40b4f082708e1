// Interned stacks: native frames, then Python's, then those of the thread that waits for this one.
#pragma once

#include "trace/events/types.h"

namespace graphlint::recorder {

events::StackId current_stack();

// The stack of eager work or of a block's release. In Python it costs several percent of a small operation, so
// it is taken only once the process has a graph that a finding could be about.
events::StackId stack_if_useful();
void note_graphs_exist();

// Makes this thread's stack the one that autograd's threads work for.
void note_backward_began();

}  // namespace graphlint::recorder
