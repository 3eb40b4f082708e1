cmake_minimum_required(VERSION 3.22)
project(graphlint VERSION 0.1.0 DESCRIPTION "Finds CUDA graph bugs in unmodified programs" LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

option(GRAPHLINT_TESTS "Build the tests and benchmarks" ON)
option(GRAPHLINT_WERROR "Treat warnings as errors" OFF)
set(GRAPHLINT_SANITIZERS "" CACHE STRING "What to pass to -fsanitize=")

include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Cuda.cmake)

add_subdirectory(trace)
if(GRAPHLINT_HAS_RECORDER)
  add_subdirectory(recorder)
endif()
add_subdirectory(model)

if(GRAPHLINT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
