add_executable(recsys_scenario runner.cpp)
target_compile_options(recsys_scenario PRIVATE -O0)
target_link_libraries(recsys_scenario PRIVATE recsys_test_host recsys)
add_test(NAME scenario COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check.py $<TARGET_FILE:recsys_scenario>)
