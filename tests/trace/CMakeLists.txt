graphlint_test_suite(trace
  SOURCES endings_test.cpp events_test.cpp files_test.cpp hostile_test.cpp limits_test.cpp outcomes_test.cpp
  parts_test.cpp
  LIBRARIES graphlint_scenario)
add_dependencies(test_trace graphlint)
if(GRAPHLINT_SANITIZERS)
  target_compile_definitions(test_trace PRIVATE GRAPHLINT_SANITIZED)
endif()
