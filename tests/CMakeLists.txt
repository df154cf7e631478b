find_package(doctest REQUIRED)
find_package(rapidcheck REQUIRED)

set(RECSYS_DATA_DIR ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Public data sets; their tests are skipped without")

add_library(recsys_doctest_main STATIC main.cpp)
target_link_libraries(recsys_doctest_main PUBLIC doctest::doctest)
target_compile_definitions(recsys_doctest_main INTERFACE
  RECSYS_DATA_DIR="${RECSYS_DATA_DIR}" DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# The C ABI as a host would wrap it, and a generated shop.
add_library(recsys_test_host STATIC support/arrow_stream.cpp support/check_fails.cpp support/engine.cpp support/shop.cpp)
target_include_directories(recsys_test_host PUBLIC . ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_include_directories(recsys_test_host SYSTEM PUBLIC
  ${PROJECT_SOURCE_DIR}/src/base/patches ${PROJECT_BINARY_DIR}/src/generated)
target_compile_options(recsys_test_host PRIVATE -O1)
target_link_libraries(recsys_test_host PUBLIC fmt::fmt nlohmann_json::nlohmann_json recsys_warnings PRIVATE doctest::doctest)

# One program tests the insides and, through the objects that librecsys.so is made of, the C ABI.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/(cli|fuzz|robustness|scenario)/|/support/(arrow_stream|check_fails|engine|shop)")
if(RECSYS_SANITIZE STREQUAL "thread")
  list(FILTER sources INCLUDE REGEX "/support/|/(threads|workers|guest|conformance)_test")
endif()
add_executable(recsys_tests ${sources})
target_include_directories(recsys_tests PRIVATE .)
set_source_files_properties(store/old_formats_test.cpp PROPERTIES
  COMPILE_DEFINITIONS RECSYS_FORMATS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/store/formats")
# Compiling the tests takes far longer than running them.
target_compile_options(recsys_tests PRIVATE $<IF:$<CONFIG:Sanitized>,-O0,-O1>)
target_link_libraries(recsys_tests PRIVATE
  recsys_api recsys_test_host recsys_core recsys_doctest_main rapidcheck SQLite::SQLite3 ${OpenMP_CXX_LIBRARIES})
if(RECSYS_SANITIZE STREQUAL "thread")
  # Training is very slow under this sanitizer, so each model trains once, beside the tests of concurrent use.
  add_test(NAME library_threads COMMAND recsys_tests --test-suite-exclude=conformance)
  add_test(NAME library_models COMMAND recsys_tests "--test-case=every model answers on several threads*")
elseif(RECSYS_SANITIZE)
  # Two halves, to run side by side. Those left out train every model many times more, along the same paths.
  add_test(NAME library COMMAND recsys_tests --test-suite-exclude=conformance)
  add_test(NAME library_models COMMAND recsys_tests --test-suite=conformance
    "--test-case-exclude=each option has an effect,a model answers the same after a reopen*")
else()
  add_test(NAME library COMMAND recsys_tests --test-suite-exclude=conformance)
  add_test(NAME library_models COMMAND recsys_tests --test-suite=conformance)
endif()

find_package(Python3 3.10 REQUIRED)
if(NOT RECSYS_SANITIZE)
  add_subdirectory(scenario)
  add_test(NAME layout COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_layout.py $<TARGET_FILE:recsys>)
  add_test(NAME manual COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_manual.py $<TARGET_FILE:recsys_cli>)
  add_test(NAME quality COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/bench/main.py quick-quality)
  set_tests_properties(quality PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "RECSYS_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};RECSYS_DATA_DIR=${RECSYS_DATA_DIR}")
endif()

add_subdirectory(cli)
add_subdirectory(fuzz)
# These fork, and replace the allocator, which the sanitizers do not survive.
if(NOT RECSYS_SANITIZE)
  add_subdirectory(robustness)
endif()
