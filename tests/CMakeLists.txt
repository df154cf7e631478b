find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)

set(RECSYS_DATA_DIR ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Public data sets; their tests are skipped without")

add_library(recsys_doctest_main STATIC main.cpp)
target_link_libraries(recsys_doctest_main PUBLIC doctest::doctest)
target_compile_definitions(recsys_doctest_main INTERFACE RECSYS_DATA_DIR="${RECSYS_DATA_DIR}")

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/cli/CMakeLists.txt)
  add_subdirectory(cli)
endif()
