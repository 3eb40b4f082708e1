# find_package(graphlint) provides:
#
#   graphlint::graphlint   the command
#   graphlint::header      <graphlint/graphlint.h>, for custom allocators
#
#   graphlint_add_test(NAME name COMMAND program [args...] [OPTIONS options...] [WORKING_DIRECTORY folder])
#   graphlint_add_test(NAME name INPUTS traces...          [OPTIONS options...] [WORKING_DIRECTORY folder])
#
# The first form records a program or an executable target to name.trace in the build folder, and checks it. The second
# checks traces or dumps, and needs no GPU. OPTIONS go to graphlint.
include("${CMAKE_CURRENT_LIST_DIR}/graphlintTargets.cmake")

function(graphlint_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 test "" "NAME;WORKING_DIRECTORY" "COMMAND;INPUTS;OPTIONS")
  if(NOT test_NAME OR test_UNPARSED_ARGUMENTS OR (test_COMMAND AND test_INPUTS) OR NOT (test_COMMAND OR test_INPUTS))
    message(FATAL_ERROR "graphlint_add_test takes a NAME, and either a COMMAND or INPUTS")
  endif()

  # A build folder need not lie below the sources, where graphlint would find these by itself.
  if(NOT test_OPTIONS MATCHES "(^|;)--source-root")
    list(APPEND test_OPTIONS --source-root "${CMAKE_SOURCE_DIR}")
  endif()
  if(EXISTS "${CMAKE_SOURCE_DIR}/graphlint.toml" AND NOT test_OPTIONS MATCHES "(^|;)--config")
    list(APPEND test_OPTIONS --config "${CMAKE_SOURCE_DIR}/graphlint.toml")
  endif()

  if(test_COMMAND)
    list(POP_FRONT test_COMMAND program)
    if(TARGET "${program}")
      set(program "$<TARGET_FILE:${program}>")
    endif()
    string(REPLACE "%" "%%" trace "${CMAKE_CURRENT_BINARY_DIR}/${test_NAME}.trace")
    set(arguments run -o "${trace}" ${test_OPTIONS} -- "${program}" ${test_COMMAND})
  else()
    set(arguments check ${test_OPTIONS})
    foreach(input IN LISTS test_INPUTS)
      get_filename_component(input "${input}" ABSOLUTE)
      list(APPEND arguments "${input}")
    endforeach()
  endif()
  if(NOT test_WORKING_DIRECTORY)
    set(test_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  add_test(NAME "${test_NAME}" COMMAND graphlint::graphlint ${arguments} WORKING_DIRECTORY "${test_WORKING_DIRECTORY}")
endfunction()
