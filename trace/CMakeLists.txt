add_library(graphlint_trace STATIC
  code_file.cpp file_header.cpp files.cpp log_parts.cpp log_reader.cpp lost_processes.cpp names.cpp outcomes.cpp
  reader.cpp records.cpp seal.cpp writer.cpp events/raw_log.cpp)
target_link_libraries(graphlint_trace PUBLIC graphlint_options fmt::fmt PRIVATE PkgConfig::zstd PkgConfig::libdw
  ${GRAPHLINT_LIBIBERTY})
