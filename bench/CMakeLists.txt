add_executable(bench_checking checking.cpp workloads.cpp)
target_link_libraries(bench_checking PRIVATE graphlint_scenario)

if(GRAPHLINT_HAS_RECORDER)
  add_executable(bench_host_loops host_loops.cpp)
  target_link_libraries(bench_host_loops PRIVATE fake_cuda)
  target_compile_options(bench_host_loops PRIVATE -fno-builtin)
endif()
