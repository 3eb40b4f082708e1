file(GLOB_RECURSE recorder_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER recorder_sources EXCLUDE REGEX "/recorder/cpu/[^/]*$")
set(cpu_sources cpu/processor.cpp cpu/${CMAKE_SYSTEM_PROCESSOR}_calls.cpp)
list(APPEND recorder_sources ${cpu_sources} ../trace/events/raw_log.cpp)

# A hook is a dozen small functions in as many files, and a replay can spare only a hundred nanoseconds.
if(GRAPHLINT_RECORDER_SANITIZERS OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(inline_across_files OFF)
else()
  set(inline_across_files ON)
  add_compile_options($<$<CONFIG:Release>:-O3>)
endif()
# Link-time optimisation cannot see what top-level assembly defines and uses.
set_source_files_properties(${cpu_sources} driver/entry_points.cpp driver/loader.cpp driver/process/access.cpp
  driver/process/signals.cpp PROPERTIES COMPILE_OPTIONS -fno-lto)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(GRAPHLINT_RECORDER_SANITIZERS)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports_sanitized.map)
  add_link_options(LINKER:--defsym=recorder_free=free LINKER:--defsym=recorder_dlsym=dlsym)
endif()

add_library(graphlint_recorder MODULE ${recorder_sources})
target_link_libraries(graphlint_recorder PRIVATE graphlint_recorder_options)
target_include_directories(graphlint_recorder SYSTEM PRIVATE ${GRAPHLINT_CUDA_INCLUDE_DIR})
set_target_properties(graphlint_recorder PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  INTERPROCEDURAL_OPTIMIZATION_RELEASE ${inline_across_files}
  LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/graphlint)

# The program's exceptions pass through the hooks, which therefore need unwind tables but must have no clean-ups.
target_compile_options(graphlint_recorder PRIVATE
  -fno-exceptions -fasynchronous-unwind-tables -ftls-model=initial-exec -ffunction-sections -fdata-sections -fno-plt)
# It lives in other people's processes, so it brings no shared C++ runtime and exports only what it interposes.
# Its own calls to those must not bind locally: it allocates with the program's malloc, so it needs the program's free.
target_link_options(graphlint_recorder PRIVATE
  -static-libstdc++ LINKER:--gc-sections LINKER:-z,now LINKER:-z,nodelete LINKER:--version-script=${exports})
# In one unit, a file's local function would hide glibc's of the same name from the others, so what ships is not batched.
if(GRAPHLINT_SANITIZERS OR GRAPHLINT_RECORDER_SANITIZERS OR CMAKE_DISABLE_PRECOMPILE_HEADERS)
  graphlint_compile_together(graphlint_recorder)
else()
  graphlint_precompile(graphlint_recorder <atomic> <mutex> <optional> <unordered_map> [["trace/events/raw_log.h"]])
endif()

install(TARGETS graphlint_recorder LIBRARY DESTINATION lib/graphlint)
