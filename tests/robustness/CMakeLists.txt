# A host of librecsys.so that mistreats it. scripts/torture runs the long forms.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(recsys_robustness ${sources})
target_compile_options(recsys_robustness PRIVATE -O0)
target_compile_definitions(recsys_robustness PRIVATE RECSYS_PROGRAM="$<TARGET_FILE:recsys_cli>")
target_link_libraries(recsys_robustness PRIVATE recsys_test_host recsys recsys_doctest_main SQLite::SQLite3)
add_dependencies(recsys_robustness recsys_cli)
add_test(NAME robustness COMMAND recsys_robustness)

# It does not link the library, which only its own dlopen must keep loaded.
add_executable(recsys_reload reload.c)
target_include_directories(recsys_reload PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(recsys_reload PRIVATE recsys_warnings ${CMAKE_DL_LIBS})
add_dependencies(recsys_reload recsys)
add_test(NAME reload COMMAND recsys_reload $<TARGET_FILE:recsys> 60)
