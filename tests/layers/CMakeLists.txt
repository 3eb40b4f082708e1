add_test(NAME layers COMMAND python3 -B ${PROJECT_SOURCE_DIR}/scripts/check-layers)
add_test(NAME layer_checker COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_check_layers.py)
