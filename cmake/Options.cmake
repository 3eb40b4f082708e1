find_package(Threads REQUIRED)

# graphlint_define_options(NAME SANITIZERS) makes the target that carries the compiler's settings.
function(graphlint_define_options name sanitizers)
  add_library(${name} INTERFACE)
  target_include_directories(${name} INTERFACE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} INTERFACE Threads::Threads ${CMAKE_DL_LIBS})  # apart from libc before glibc 2.34
  target_compile_options(${name} INTERFACE
    -Wall -Wextra $<$<BOOL:${GRAPHLINT_WERROR}>:-Werror>
    # Arm's defaults differ, and a trace must give the same findings everywhere.
    "$<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},aarch64>:-fsigned-char;-ffp-contract=off;-Wno-psabi>"
    # Designated initializers leave members out on purpose.
    -Wno-missing-field-initializers
    # GCC 12 warns falsely inside std::string's operator+.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
  if(sanitizers)
    target_compile_options(${name} INTERFACE -fsanitize=${sanitizers} -fno-sanitize-recover=all)
    target_link_options(${name} INTERFACE -fsanitize=${sanitizers})
  endif()
endfunction()

graphlint_define_options(graphlint_options "${GRAPHLINT_SANITIZERS}")
# A sanitized recorder cannot be preloaded into ordinary programs, so a sanitized graphlint needs a plain one.
graphlint_define_options(graphlint_recorder_options "${GRAPHLINT_RECORDER_SANITIZERS}")

find_program(GRAPHLINT_CCACHE ccache)
if(GRAPHLINT_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER sh ${CMAKE_CURRENT_LIST_DIR}/compile-cached ${PROJECT_SOURCE_DIR} ${GRAPHLINT_CCACHE})
endif()
