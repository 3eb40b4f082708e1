file(GLOB stories CONFIGURE_DEPENDS *.cpp)
graphlint_test_suite(rules SOURCES ${stories} LIBRARIES graphlint_scenario)
