if(NOT GRAPHLINT_HAS_RECORDER)
  return()
endif()

# Distributions for Arm sign their return addresses.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  add_compile_options(-mbranch-protection=standard)
endif()

add_library(fake_cuda SHARED fake_driver.cpp fake_graphs.cpp fake_kernels.cpp fake_sanitizer.cpp)
target_link_libraries(fake_cuda PUBLIC graphlint_recorder_options)
target_include_directories(fake_cuda SYSTEM PUBLIC ${GRAPHLINT_CUDA_INCLUDE_DIR})
target_link_options(fake_cuda PRIVATE LINKER:-Bsymbolic)
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

# Optimised, so that stacks have inlined frames. Position-dependent, which is the harder case for weak symbols.
add_executable(fake_program program_calls.cpp program_children.cpp program_footprints.cpp program_memory.cpp
  program_pinned.cpp program_probes.cpp program_processes.cpp program_steps.cpp program_threads.cpp program_values.cpp)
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

add_executable(fake_host host.cpp)
target_link_libraries(fake_host PRIVATE graphlint_recorder_options)
set_target_properties(fake_host PROPERTIES BUILD_RPATH ${CMAKE_CURRENT_BINARY_DIR} ENABLE_EXPORTS ON)

add_library(plugin_dependency SHARED plugin_dependency.cpp)
add_library(plugin MODULE plugin.cpp)
target_link_libraries(plugin PRIVATE fake_cuda plugin_dependency)
target_compile_options(plugin PRIVATE -g -O0)
target_link_options(plugin PRIVATE LINKER:-z,lazy)
# Without the usual start-up code, and with no new dependency that has it, nothing announces its loading.
add_library(bare_plugin MODULE bare_plugin.c)
target_link_libraries(bare_plugin PRIVATE ${CMAKE_DL_LIBS})
target_link_options(bare_plugin PRIVATE -nostartfiles)

foreach(version new old)
  add_library(${version}_torch SHARED fake_torch.cpp)
  target_link_libraries(${version}_torch PRIVATE fake_cuda)
  target_compile_options(${version}_torch PRIVATE -O0)
  set_target_properties(${version}_torch PROPERTIES OUTPUT_NAME torch_cuda LIBRARY_OUTPUT_DIRECTORY ${version}_torch)
endforeach()
target_compile_definitions(new_torch PRIVATE HAS_PINNED_POOLS)

# Such a build is for another system. run_emulated.py tests it with an ordinary build's suite.
if(GRAPHLINT_RECORDER_ONLY)
  return()
endif()

# The recorder's readers of other compilers' text need no process to record.
set(adapters ${PROJECT_SOURCE_DIR}/recorder/adapters)
graphlint_test_suite(kernel_text SOURCES cupy_source_test.cpp ttir_test.cpp ${adapters}/cupy_source.cpp
  ${adapters}/tokens.cpp ${adapters}/triton/address_flow.cpp ${adapters}/triton/ttir.cpp)

# Nor does the arithmetic of the values probe, which is the same source as on the GPU.
graphlint_test_suite(fingerprints SOURCES fingerprints_test.cpp ${PROJECT_SOURCE_DIR}/recorder/probes/values/jobs.cpp
  ${PROJECT_SOURCE_DIR}/recorder/driver/item_types.cpp)
set(footprints ${PROJECT_SOURCE_DIR}/recorder/probes/footprints)
graphlint_test_suite(footprints_table SOURCES footprints_table_test.cpp ${footprints}/machine_code.cpp ${footprints}/ranges.cpp)
add_test(NAME ptx_is_current COMMAND ${PROJECT_SOURCE_DIR}/scripts/make-ptx --check)

graphlint_test_suite(recorder SOURCES calls_test.cpp children_test.cpp faults_test.cpp footprint_test.cpp
  kernels_test.cpp measuring_test.cpp naming_test.cpp own_malloc_test.cpp pinned_test.cpp progress_test.cpp
  python_test.cpp routes_test.cpp run_test.cpp steps_test.cpp table_test.cpp
  torch_operators_test.cpp torch_test.cpp values_test.cpp watched_addresses_test.cpp)
target_compile_definitions(test_recorder PRIVATE GRAPHLINT_CUDA_INCLUDE_DIR="${GRAPHLINT_CUDA_INCLUDE_DIR}")
add_dependencies(test_recorder graphlint graphlint_recorder fake_program fake_routes other_hook other_malloc
  static_program fake_host plugin bare_plugin new_torch old_torch)

add_test(NAME pretended_cases COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_pretended.sh $<TARGET_FILE:graphlint>
         $<TARGET_FILE:fake_cuda>)
set_tests_properties(pretended_cases PROPERTIES LABELS slow SKIP_RETURN_CODE 77 TIMEOUT 1800)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT GRAPHLINT_SANITIZERS)
  add_test(NAME recorder_on_arm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_emulated.py aarch64 ${PROJECT_BINARY_DIR})
  set_tests_properties(recorder_on_arm PROPERTIES LABELS slow TIMEOUT 3600)
endif()
