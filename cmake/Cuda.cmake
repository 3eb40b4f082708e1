# The recorder needs only the toolkit's headers, and the samples only nvcc. Everything else needs neither.
option(GRAPHLINT_CUDA "Use the CUDA toolkit, if there is one" ON)
set(GRAPHLINT_HAS_RECORDER OFF)
set(GRAPHLINT_HAS_NVCC OFF)
if(NOT GRAPHLINT_CUDA)
  return()
endif()

set(toolkit_roots ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH})
find_program(GRAPHLINT_NVCC nvcc HINTS ${toolkit_roots} PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(GRAPHLINT_NVCC)
  set(GRAPHLINT_HAS_NVCC ON)
  get_filename_component(nvcc_directory ${GRAPHLINT_NVCC} DIRECTORY)
  list(APPEND toolkit_roots ${nvcc_directory}/..)
endif()
find_path(GRAPHLINT_CUDA_INCLUDE_DIR cudaTypedefs.h HINTS ${toolkit_roots} PATHS /usr/local/cuda
          PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include)

set(cuda_version 0)
if(GRAPHLINT_CUDA_INCLUDE_DIR)
  file(STRINGS ${GRAPHLINT_CUDA_INCLUDE_DIR}/cuda.h version_line REGEX "^#define CUDA_VERSION ")
  string(REGEX MATCH "[0-9]+" cuda_version "${version_line}")
endif()

if(cuda_version GREATER_EQUAL 12080 AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  set(GRAPHLINT_HAS_RECORDER ON)
else()
  message(STATUS "Building without the recorder, which needs x86-64 or aarch64, and the headers of CUDA 12.8 or newer")
endif()
