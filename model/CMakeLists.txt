file(GLOB frameworks CONFIGURE_DEPENDS frameworks/*.cpp)
add_library(graphlint_model STATIC
  actions.cpp allocation.cpp call.cpp capture.cpp captures.cpp clock.cpp eager_work.cpp executable.cpp executables.cpp
  failures.cpp footprint.cpp graph.cpp graph_store.cpp graphs.cpp handles.cpp hazards.cpp kernel.cpp layout.cpp
  mappings.cpp markers.cpp measurement.cpp measurements.cpp memory.cpp operands.cpp operators.cpp process.cpp
  process_name.cpp progress.cpp reused_blocks.cpp steps.cpp stored_pointers.cpp streams.cpp
  summary.cpp symbols.cpp timeline.cpp topology.cpp unmapped_ranges.cpp user_code.cpp values.cpp
  ${frameworks})
target_link_libraries(graphlint_model PUBLIC graphlint_trace Boost::headers)
