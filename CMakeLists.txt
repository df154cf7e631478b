cmake_minimum_required(VERSION 3.22)

file(STRINGS include/recsys_c.h version_line REGEX "^#define RECSYS_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(recsys VERSION ${version} DESCRIPTION "An embedded recommender" LANGUAGES C CXX)

include(CMakeDependentOption)
option(RECSYS_BUILD_CLI "Build the command line" ON)
cmake_dependent_option(RECSYS_BUILD_TESTS "Build the tests, the examples and the benchmark driver"
  ${PROJECT_IS_TOP_LEVEL} RECSYS_BUILD_CLI OFF)
set(RECSYS_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")
option(RECSYS_SANITIZE_POINTERS "Keep the costly checks of pointers in -fsanitize=undefined" OFF)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(src)
if(RECSYS_BUILD_CLI)
  add_subdirectory(src/cli)
endif()
include(cmake/install.cmake)

# For a host that adds this project as a folder: the same target that find_package gives, with both headers.
add_library(recsys_with_headers INTERFACE)
add_library(recsys::recsys ALIAS recsys_with_headers)
target_include_directories(recsys_with_headers INTERFACE bindings/cpp/include)
target_link_libraries(recsys_with_headers INTERFACE recsys)

if(SKBUILD)
  add_subdirectory(bindings/python)
endif()

if(RECSYS_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  if(NOT RECSYS_SANITIZE)
    add_subdirectory(bench)
    add_subdirectory(bindings/cpp/tests EXCLUDE_FROM_ALL)
  endif()
endif()

# A third of each sanitized compilation is the same headers. The release build goes without, so that ccache and
# clang-tidy understand it, and a missing include shows.
if(RECSYS_SANITIZE AND RECSYS_BUILD_TESTS AND NOT RECSYS_SANITIZE MATCHES "fuzzer")
  set(common_headers <algorithm> <chrono> <functional> <map> <memory_resource> <mutex> <fmt/format.h> <nlohmann/json.hpp>)
  foreach(target recsys_core recsys_api recsys_cli_readers recsys_cli_core recsys_tests recsys_cli_tests)
    target_precompile_headers(${target} PRIVATE ${common_headers})
  endforeach()
  # These take longer to optimise than to run.
  target_compile_options(recsys_api PRIVATE -O0)
  target_compile_options(recsys_cli_core PRIVATE -O0)
endif()
