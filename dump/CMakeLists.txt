add_library(graphlint_dump STATIC dump.cpp dump_text.cpp label.cpp)
target_link_libraries(graphlint_dump PUBLIC graphlint_analyzers PRIVATE graphlint_cgraph graphlint_text)
