# What is installed beside the command and the recorder.
include(CMakePackageConfigHelpers)

add_library(graphlint_header INTERFACE)
add_library(graphlint::header ALIAS graphlint_header)
set_target_properties(graphlint_header PROPERTIES EXPORT_NAME header)
target_include_directories(graphlint_header INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
install(TARGETS graphlint_header EXPORT graphlint)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/graphlint DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/python DESTINATION share/graphlint PATTERN __pycache__ EXCLUDE)

write_basic_package_version_file(graphlintConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT graphlint NAMESPACE graphlint:: FILE graphlintTargets.cmake DESTINATION lib/cmake/graphlint)
install(FILES graphlintConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/graphlintConfigVersion.cmake
        DESTINATION lib/cmake/graphlint)

add_custom_command(OUTPUT graphlint-rules.7
  COMMAND graphlint explain --format man > graphlint-rules.7 DEPENDS graphlint)
install(FILES ${PROJECT_SOURCE_DIR}/man/graphlint.1 DESTINATION share/man/man1)
install(FILES ${PROJECT_SOURCE_DIR}/man/graphlint.toml.5 DESTINATION share/man/man5)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/graphlint-rules.7 DESTINATION share/man/man7)

install(FILES graphlint.bash DESTINATION share/bash-completion/completions RENAME graphlint)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/graphlint)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/graphlint)

# Builds everything that is installed, and no samples or tests.
add_custom_target(installable ALL DEPENDS graphlint-rules.7)
if(GRAPHLINT_HAS_RECORDER)
  add_dependencies(installable graphlint_recorder)
endif()
