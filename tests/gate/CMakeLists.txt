graphlint_test_suite(gate
  SOURCES adoption_test.cpp command_test.cpp config_test.cpp manual_test.cpp progress_test.cpp
          ${PROJECT_SOURCE_DIR}/tool/progress.cpp)
add_dependencies(test_gate graphlint)
if(GRAPHLINT_HAS_RECORDER)
  add_dependencies(test_gate graphlint_recorder fake_program)
endif()

add_test(NAME example_workflow COMMAND actionlint ${PROJECT_SOURCE_DIR}/docs/examples/github.yml)
set_tests_properties(example_workflow PROPERTIES LABELS tools)
