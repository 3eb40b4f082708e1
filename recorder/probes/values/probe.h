// `--probe values`: follows the program's work, and has the GPU sum up the operands of each action.
#pragma once

#include <cuda.h>

#include "recorder/driver/operator_tensors.h"
#include "trace/events/events.h"

namespace graphlint::recorder::values {

// The operator that some work is part of, if it will announce its tensors when it ends.
enum class OperatorCall : std::uint64_t { kNone };

void on_allocated(const events::Allocated& allocated);
void on_eager_work(CUstream stream, const events::Operation& operation, OperatorCall call, bool is_synchronous_api);
void on_node(CUgraphNode node, const events::Operation& operation, OperatorCall call);
void on_node_set(CUgraphExec exec, CUgraphNode node, const events::Operation& operation);
void on_node_copied(CUgraphNode original, CUgraphNode copy);
void on_node_enabled(CUgraphExec exec, CUgraphNode node, bool is_enabled);
void on_operator_end(const OperatorTensors& tensors);
void on_synchronized();
void on_stream_destroyed(CUstream stream);

void before_launch(CUgraphExec exec, CUstream stream);
void after_launch(bool has_succeeded);

}  // namespace graphlint::recorder::values
