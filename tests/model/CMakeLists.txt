graphlint_test_suite(model SOURCES layouts.cpp locations.cpp oracle.cpp real_traces.cpp tests.cpp
  LIBRARIES graphlint_scenario graphlint_report)
