graphlint_test_suite(trace SOURCES files_test.cpp LIBRARIES graphlint_scenario)
add_dependencies(test_trace graphlint)
target_compile_definitions(test_trace PRIVATE $<$<BOOL:${GRAPHLINT_SANITIZERS}>:GRAPHLINT_SANITIZED>)
