graphlint_test_suite(dot
  SOURCES commands_test.cpp diff_test.cpp draw_test.cpp modules_test.cpp
  LIBRARIES graphlint_dot graphlint_dump graphlint_scenario)
add_dependencies(test_dot graphlint)
