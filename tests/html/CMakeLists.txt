add_executable(large_report large_report.cpp)
target_link_libraries(large_report PRIVATE graphlint_report graphlint_scenario)
target_compile_options(large_report PRIVATE -O0)

# Needs Node.js 20, Chromium on the PATH or in CHROMIUM, and `npm ci` in this folder.
find_program(GRAPHLINT_NODE node)
if(GRAPHLINT_NODE AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/playwright-core)
  add_test(NAME html COMMAND ${GRAPHLINT_NODE} --test page.test.js large_report.test.js
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(html PROPERTIES LABELS tools
    ENVIRONMENT "GRAPHLINT=$<TARGET_FILE:graphlint>;LARGE_REPORT=$<TARGET_FILE:large_report>")
else()
  message(STATUS "The report page is not tested: run npm ci in tests/html and configure again")
endif()
