find_package(CLI11 REQUIRED)
find_package(Iconv REQUIRED)
find_package(ZLIB REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

# All but main(), so that the tests can link it. It reaches the library through the C ABI alone.
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(recsys_cli_core STATIC ${cli_sources})
target_include_directories(recsys_cli_core PUBLIC ..)
target_include_directories(recsys_cli_core SYSTEM PUBLIC ${CSV_INCLUDE_DIR} ${UTFCPP_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(recsys_cli_core
  PUBLIC recsys recsys_warnings fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB
  PRIVATE CLI11::CLI11 Iconv::Iconv ${CSV_LIBRARY} ${XXHASH_LIBRARY})

add_executable(recsys_cli main.cpp)
target_link_libraries(recsys_cli PRIVATE recsys_cli_core)
set_target_properties(recsys_cli PROPERTIES OUTPUT_NAME recsys)
