# Most of a file's compile time goes on the headers and templates that it shares with its neighbours. A whole build
# is several times faster if they are compiled once, and a rebuild after one edit slower, so only Release does it.
string(COMPARE EQUAL "${CMAKE_BUILD_TYPE}" Release is_release)
option(GRAPHLINT_BATCHED "Use unity builds and precompiled headers" ${is_release})
if(GRAPHLINT_BATCHED)
  # GCC takes a batched source file for a header.
  target_compile_options(graphlint_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()

# graphlint_compile_together(TARGET...) makes one unit of each target's files, whose local names must then differ.
# The debug preset compiles each file alone, and so finds an #include that only a neighbour has.
function(graphlint_compile_together)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ${GRAPHLINT_BATCHED} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# graphlint_precompile(TARGET HEADER...) is for files that must stay independent of each other.
function(graphlint_precompile target)
  if(GRAPHLINT_BATCHED)
    target_precompile_headers(${target} PRIVATE ${ARGN})
    # With one, GCC 12 inlines in another order, and warns falsely inside std::string.
    target_compile_options(${target} PRIVATE
      "$<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds;-Wno-stringop-overread;-Wno-stringop-overflow>")
  endif()
endfunction()

# graphlint_optimise_lightly(LEVEL TARGET...) is for code that has little or no share in the time of an event.
function(graphlint_optimise_lightly level)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:${level}>)
  endforeach()
endfunction()
