add_library(graphlint_cgraph STATIC session.cpp)
target_link_libraries(graphlint_cgraph PUBLIC graphlint_options PkgConfig::graphviz)
