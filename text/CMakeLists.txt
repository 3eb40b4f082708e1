add_library(graphlint_text STATIC encoding.cpp printable.cpp)
target_link_libraries(graphlint_text PUBLIC graphlint_options PRIVATE Boost::headers)
