# The compiler settings that every target shares.
add_library(graphlint_options INTERFACE)
target_include_directories(graphlint_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(graphlint_options INTERFACE
  -Wall -Wextra $<$<BOOL:${GRAPHLINT_WERROR}>:-Werror>
  # Designated initializers leave members out on purpose.
  -Wno-missing-field-initializers
  # GCC 12 warns falsely inside std::string's operator+.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

if(GRAPHLINT_SANITIZERS)
  target_compile_options(graphlint_options INTERFACE -fsanitize=${GRAPHLINT_SANITIZERS} -fno-sanitize-recover=all)
  target_link_options(graphlint_options INTERFACE -fsanitize=${GRAPHLINT_SANITIZERS})
endif()

find_program(GRAPHLINT_CCACHE ccache)
if(GRAPHLINT_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      ${GRAPHLINT_CCACHE})
endif()
