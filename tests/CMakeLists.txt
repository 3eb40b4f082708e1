find_package(doctest REQUIRED)

add_library(graphlint_test_support STATIC support/main.cpp support/files.cpp)
target_link_libraries(graphlint_test_support PUBLIC doctest::doctest graphlint_options graphlint_trace)
target_compile_definitions(graphlint_test_support PUBLIC
  GRAPHLINT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" GRAPHLINT_BINARY_DIR="${PROJECT_BINARY_DIR}")
# Tests are many and short, so compiling them matters more than running them.
target_compile_options(graphlint_test_support PUBLIC -O0)

add_library(graphlint_scenario STATIC support/machine.cpp support/operators.cpp support/scenario.cpp
  support/tensors.cpp ${PROJECT_SOURCE_DIR}/recorder/probes/values/jobs.cpp)
target_link_libraries(graphlint_scenario PUBLIC graphlint_analyzers)
graphlint_compile_together(graphlint_scenario)

# graphlint_test_suite(NAME SOURCES ... LIBRARIES ...) builds one doctest program and runs it under CTest.
function(graphlint_test_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 suite "" "" "SOURCES;LIBRARIES")
  add_executable(test_${name} ${suite_SOURCES})
  target_link_libraries(test_${name} PRIVATE graphlint_test_support ${suite_LIBRARIES})
  graphlint_compile_together(test_${name})
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

# Each folder tests the part of the same name.
file(GLOB suites CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*/CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
