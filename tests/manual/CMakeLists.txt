add_test(NAME manual COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_manual.py $<TARGET_FILE:graphlint>)
