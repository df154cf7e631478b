cmake_minimum_required(VERSION 3.22)

file(STRINGS include/recsys_c.h version_line REGEX "^#define RECSYS_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(recsys VERSION ${version} DESCRIPTION "An embedded recommender" LANGUAGES C CXX)

option(RECSYS_BUILD_TESTS "Build the tests, the examples and the benchmark driver" ${PROJECT_IS_TOP_LEVEL})
set(RECSYS_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(src)
add_subdirectory(src/cli)

if(RECSYS_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  if(NOT RECSYS_SANITIZE)
    add_subdirectory(bench)
  endif()
endif()
