add_library(graphlint_events STATIC events/raw_log.cpp)
target_link_libraries(graphlint_events PUBLIC graphlint_options)
target_compile_options(graphlint_events PRIVATE -fno-exceptions)
set_target_properties(graphlint_events PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

add_library(graphlint_trace STATIC
  code_file.cpp file_header.cpp files.cpp names.cpp reader.cpp records.cpp seal.cpp writer.cpp)
target_link_libraries(graphlint_trace PUBLIC graphlint_events fmt::fmt PRIVATE PkgConfig::zstd PkgConfig::libdw
  ${GRAPHLINT_LIBIBERTY})
