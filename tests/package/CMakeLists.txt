set(test_script python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_installation.py ${PROJECT_BINARY_DIR})

if(GRAPHLINT_SANITIZERS)
  return()  # such a build needs the sanitizers' libraries, and is never shipped
endif()

if(GRAPHLINT_HAS_RECORDER)
  add_test(NAME recorder_floor COMMAND ${test_script} RecorderFloor)
endif()
add_test(NAME packages COMMAND ${test_script} Packages)
add_test(NAME portable_packages COMMAND ${test_script} PortablePackages)
add_test(NAME install_from_git COMMAND ${test_script} FromGit)
set_tests_properties(packages PROPERTIES LABELS tools)
set_tests_properties(portable_packages install_from_git PROPERTIES LABELS slow TIMEOUT 3600)
# With this build's options, ccache has every object already.
set_tests_properties(install_from_git PROPERTIES ENVIRONMENT CMAKE_ARGS=-DGRAPHLINT_WERROR=${GRAPHLINT_WERROR})
