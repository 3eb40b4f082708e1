// Logs when pinned memory changes after a launch or an upload that reads it was issued. Only the model knows whether
// that work had finished. The samples that are compared never leave the process.
#pragma once

#include <cuda.h>

#include "trace/events/events.h"

namespace graphlint::recorder::pinned_reads {

// What graphs read. `exec` is null unless the node was set in one.
void on_node(CUgraphNode node, const events::Operation& operation, CUgraphExec exec);
void on_node_copied(CUgraphNode original, CUgraphNode copy);
void on_graph_taken(CUgraphExec exec, CUgraph graph);
void on_exec_destroyed(CUgraphExec exec);

// Each comes before its own record, so that the model sees a change while the earlier work still counts as pending.
void before_launch(CUgraphExec exec, CUstream stream);
void before_copy(const events::WorkIssued& copy);
void before_wait(const events::Synchronized& synchronized);

// Its pinned memory is about to be unmapped.
void before_context_ends();

}  // namespace graphlint::recorder::pinned_reads
