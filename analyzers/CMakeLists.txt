# Apart from the rest, because each rule is compiled alone: its local names are its own.
file(GLOB rules CONFIGURE_DEPENDS rules/*.cpp)
add_library(graphlint_rules OBJECT ${rules})
target_link_libraries(graphlint_rules PRIVATE graphlint_model)

add_library(graphlint_analyzers STATIC
  analysis.cpp capture_verdict.cpp catalogue.cpp check_trace.cpp describe.cpp driver_reason.cpp escapes.cpp
  findings.cpp pool_ranges.cpp rule.cpp stale_memory.cpp unordered_uses.cpp unseen_allocators.cpp
  diff.cpp diff_alignment.cpp diff_nodes.cpp diff_update.cpp node_order.cpp
  $<TARGET_OBJECTS:graphlint_rules>)
target_link_libraries(graphlint_analyzers PUBLIC graphlint_model)
# These have local names that another file has too.
set_source_files_properties(check_trace.cpp unordered_uses.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
