# Another project, which uses graphlint's CMake package.
cmake_minimum_required(VERSION 3.22)
project(consumer C)
enable_testing()

find_package(graphlint 0.1 REQUIRED)
add_executable(app app.c)
target_link_libraries(app PRIVATE graphlint::header)

graphlint_add_test(NAME buggy INPUTS ${TRACE})
graphlint_add_test(NAME tolerated INPUTS ${TRACE} OPTIONS --fail-on never)
graphlint_add_test(NAME recorded COMMAND app "two words" OPTIONS --allow-empty)
