add_executable(graphlint
  check.cpp
  config.cpp
  diff.cpp
  dot.cpp
  explain.cpp
  graphs.cpp
  inputs.cpp
  main.cpp
  options.cpp
  output_files.cpp
  output_pattern.cpp
  progress.cpp
  reports.cpp
  run.cpp
  run_preload.cpp
  run_program.cpp
  settings.cpp
  spelling.cpp
)
target_link_libraries(graphlint PRIVATE graphlint_report graphlint_dump CLI11::CLI11 tomlplusplus::tomlplusplus Threads::Threads)
# Nothing here is hot, and the command-line library is slow to optimise.
target_compile_options(graphlint PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(graphlint PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Graphviz's plugin libraries are in a folder that the loader does not search.
set_target_properties(graphlint PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS graphlint EXPORT graphlint RUNTIME DESTINATION bin)
