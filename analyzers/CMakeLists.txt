# Apart from the rest, because each rule is compiled alone: its local names are its own.
file(GLOB rules CONFIGURE_DEPENDS rules/*.cpp)
add_library(graphlint_rules OBJECT ${rules})
target_link_libraries(graphlint_rules PRIVATE graphlint_model)

add_library(graphlint_analyzers STATIC
  analysis.cpp capture_verdict.cpp catalogue.cpp causes.cpp check_trace.cpp conflict_level.cpp describe.cpp
  display.cpp driver_reason.cpp escapes.cpp findings.cpp graph_shapes.cpp identity.cpp nan_flow.cpp node_order.cpp operand.cpp
  exact_uses.cpp measured_graph.cpp measured_overlap.cpp measured_races.cpp operand_words.cpp pinned_traffic.cpp pool_ranges.cpp refreshes.cpp
  rule.cpp running_node.cpp scalars.cpp stale_memory.cpp totals.cpp unordered_uses.cpp unseen_allocators.cpp
  upkeep.cpp
  compare/diff.cpp compare/diff_alignment.cpp compare/diff_nodes.cpp compare/diff_operators.cpp
  compare/diff_update.cpp compare/divergence.cpp compare/divergence_report.cpp compare/frozen_arguments.cpp
  compare/inner_padding.cpp compare/landmarks.cpp compare/reference.cpp compare/run_alignment.cpp compare/run_log.cpp compare/stale_inputs.cpp
  compare/value_distance.cpp steps/census.cpp steps/obstacle.cpp steps/pairing.cpp steps/refusals.cpp steps/series.cpp
  steps/step_log.cpp
  steps/stream_order.cpp steps/variation.cpp
  $<TARGET_OBJECTS:graphlint_rules>)
target_link_libraries(graphlint_analyzers PUBLIC graphlint_model)

