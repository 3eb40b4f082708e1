add_executable(graphlint
  check.cpp
  command_line.cpp
  config.cpp
  diff.cpp
  dot.cpp
  events.cpp
  explain.cpp
  follow.cpp
  graphs.cpp
  input_list.cpp
  inputs.cpp
  main.cpp
  option_values.cpp
  options.cpp
  outdated_mark.cpp
  output_files.cpp
  output_pattern.cpp
  progress.cpp
  reports.cpp
  run.cpp
  run_preload.cpp
  run_program.cpp
  run_sanitizer.cpp
  settings.cpp
)
target_link_libraries(graphlint PRIVATE graphlint_report graphlint_dump tomlplusplus::tomlplusplus Threads::Threads)
set_target_properties(graphlint PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Graphviz's plugin libraries are in a folder that the loader does not search.
set_target_properties(graphlint PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS graphlint EXPORT graphlint RUNTIME DESTINATION bin)
