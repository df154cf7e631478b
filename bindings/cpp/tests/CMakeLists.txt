# On its own, this is a host's project that finds an installed recsys. The main project includes it for clang-tidy.
cmake_minimum_required(VERSION 3.22)
project(recsys_cpp_tests LANGUAGES CXX)

find_package(doctest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
if(PROJECT_IS_TOP_LEVEL)
  find_package(recsys 0.1 REQUIRED)
  set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)  # so that the header's warnings show
  add_compile_options(-Werror)
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(root ${PROJECT_SOURCE_DIR}/../../..)

add_library(cpp_host INTERFACE)
target_compile_options(cpp_host INTERFACE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wold-style-cast)
target_link_libraries(cpp_host INTERFACE recsys::recsys Threads::Threads)

add_executable(cpp_scenario scenario.cpp)
target_include_directories(cpp_scenario PRIVATE ${root}/tests/scenario)
target_link_libraries(cpp_scenario PRIVATE cpp_host nlohmann_json::nlohmann_json)

add_library(cpp_doctest STATIC ${root}/tests/main.cpp)
target_compile_definitions(cpp_doctest INTERFACE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(cpp_doctest PUBLIC doctest::doctest)

add_executable(cpp_tests_sanitized binding_test.cpp)
target_compile_options(cpp_tests_sanitized PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
target_link_options(cpp_tests_sanitized PRIVATE -fsanitize=address,undefined)
target_link_libraries(cpp_tests_sanitized PRIVATE cpp_host cpp_doctest)

add_executable(cpp_tests_without_exceptions binding_test.cpp)
target_compile_options(cpp_tests_without_exceptions PRIVATE -fno-exceptions -fno-rtti)
target_link_libraries(cpp_tests_without_exceptions PRIVATE cpp_host cpp_doctest)
set_target_properties(cpp_tests_without_exceptions cpp_doctest PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
