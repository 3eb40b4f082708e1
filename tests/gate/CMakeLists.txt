graphlint_test_suite(gate
  SOURCES adoption_test.cpp command_test.cpp config_test.cpp files_test.cpp manual_test.cpp progress_test.cpp
          two_faults_test.cpp usage_test.cpp ${PROJECT_SOURCE_DIR}/tool/option_values.cpp ${PROJECT_SOURCE_DIR}/tool/progress.cpp
  LIBRARIES graphlint_report)
add_dependencies(test_gate graphlint)
if(GRAPHLINT_HAS_RECORDER)
  target_sources(test_gate PRIVATE run_test.cpp)
  add_dependencies(test_gate graphlint_recorder fake_program)
endif()

add_test(NAME example_workflow COMMAND actionlint ${PROJECT_SOURCE_DIR}/docs/examples/github.yml)
set_tests_properties(example_workflow PROPERTIES LABELS tools)

graphlint_test_suite(independence SOURCES independence_test.cpp LIBRARIES graphlint_scenario graphlint_report)
