file(GLOB stories CONFIGURE_DEPENDS *.cpp)
graphlint_test_suite(rules SOURCES ${stories} LIBRARIES graphlint_scenario)
set_target_properties(test_rules PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
