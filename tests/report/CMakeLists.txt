graphlint_test_suite(report
  SOURCES baseline_test.cpp fixture.cpp names_test.cpp outputs_test.cpp policy_test.cpp sites_test.cpp
    sources_test.cpp
  LIBRARIES graphlint_report graphlint_scenario nlohmann_json::nlohmann_json)

add_test(NAME report_schemas COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/validate_formats.py $<TARGET_FILE:graphlint>)
set_tests_properties(report_schemas PROPERTIES LABELS tools)
