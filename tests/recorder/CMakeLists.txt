if(NOT GRAPHLINT_HAS_RECORDER)
  return()
endif()

add_library(fake_cuda SHARED fake_driver.cpp)
target_link_libraries(fake_cuda PUBLIC graphlint_recorder_options)
target_include_directories(fake_cuda SYSTEM PUBLIC ${GRAPHLINT_CUDA_INCLUDE_DIR})
target_link_options(fake_cuda PRIVATE LINKER:-Bsymbolic)
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

# Optimised, so that stacks have inlined frames. Position-dependent, which is the harder case for weak symbols.
add_executable(fake_program program_memory.cpp program_processes.cpp program_threads.cpp)
target_link_libraries(fake_program PRIVATE fake_cuda)
target_compile_options(fake_program PRIVATE -g -O1 -fno-builtin $<$<CXX_COMPILER_ID:GNU>:-fno-pie>)
target_link_options(fake_program PRIVATE $<$<CXX_COMPILER_ID:GNU>:-no-pie>)

add_executable(fake_routes routes.cpp)
target_link_libraries(fake_routes PRIVATE graphlint_recorder_options)
target_include_directories(fake_routes SYSTEM PRIVATE ${GRAPHLINT_CUDA_INCLUDE_DIR})
target_compile_options(fake_routes PRIVATE -g -O0)
set_target_properties(fake_routes PROPERTIES BUILD_RPATH ${CMAKE_CURRENT_BINARY_DIR})

foreach(preload other_hook other_malloc)
  add_library(${preload} MODULE ${preload}.cpp)
  target_link_libraries(${preload} PRIVATE graphlint_recorder_options)
endforeach()

# A sanitized recorder cannot be preloaded into ordinary programs, so it gets one test of its own.
if(GRAPHLINT_RECORDER_SANITIZERS)
  add_test(NAME recorder_threads COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_sanitized.sh $<TARGET_FILE:graphlint_recorder>
           $<TARGET_FILE:fake_program>)
  return()
endif()

add_executable(static_program static_program.c)
target_link_options(static_program PRIVATE -static)

graphlint_test_suite(recorder SOURCES faults_test.cpp footprint_test.cpp python_test.cpp routes_test.cpp run_test.cpp table_test.cpp
  watched_addresses_test.cpp)
target_compile_definitions(test_recorder PRIVATE GRAPHLINT_CUDA_INCLUDE_DIR="${GRAPHLINT_CUDA_INCLUDE_DIR}")
add_dependencies(test_recorder graphlint graphlint_recorder fake_program fake_routes other_hook other_malloc static_program)
