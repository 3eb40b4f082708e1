add_library(graphlint_model STATIC
  allocation.cpp call.cpp capture.cpp clock.cpp executable.cpp footprint.cpp graph.cpp graph_store.cpp hazards.cpp
  kernel.cpp memory.cpp process.cpp process_captures.cpp process_executables.cpp process_failures.cpp
  process_graphs.cpp process_streams.cpp summary.cpp symbols.cpp timeline.cpp topology.cpp unmapped_ranges.cpp
  user_code.cpp)
target_link_libraries(graphlint_model PUBLIC graphlint_trace Boost::headers)
