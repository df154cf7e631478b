add_executable(example_host c/host.c)
target_include_directories(example_host PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(example_host PRIVATE recsys_warnings ${CMAKE_DL_LIBS})
add_dependencies(example_host recsys)

add_test(NAME example_host COMMAND example_host $<TARGET_FILE:recsys>)
set_tests_properties(example_host PROPERTIES
  PASS_REGULAR_EXPRESSION "^Before training: +shield \\(neighbours\\)[^\n]*\nAfter training: +shield \\(ease\\)[^\n]*\n$")

# bindings/cpp/check builds and runs this against an installed library. It is here for clang-tidy.
add_executable(example_game_loop EXCLUDE_FROM_ALL cpp/game_loop.cpp)
target_link_libraries(example_game_loop PRIVATE recsys::recsys recsys_warnings Threads::Threads)
