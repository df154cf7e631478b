find_package(CLI11 REQUIRED)
find_package(Iconv REQUIRED)
find_package(ZLIB REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

# All but main(), so that the tests can link it. It reaches the library through the C ABI alone.
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.cpp$")
# The reading of files is a library of its own, for the fuzzer.
file(GLOB reader_sources CONFIGURE_DEPENDS files/*.cpp terminal/*.cpp engine.cpp json.cpp)
list(REMOVE_ITEM cli_sources ${reader_sources})
add_library(recsys_cli_readers STATIC ${reader_sources})
target_include_directories(recsys_cli_readers PUBLIC ..)
target_include_directories(recsys_cli_readers SYSTEM PUBLIC ${CSV_INCLUDE_DIR} ${UTFCPP_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(recsys_cli_readers
  PUBLIC recsys recsys_conventions recsys_warnings fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB
  PRIVATE Iconv::Iconv ${CSV_LIBRARY} ${XXHASH_LIBRARY})
add_library(recsys_cli_core STATIC ${cli_sources})
target_link_libraries(recsys_cli_core PUBLIC recsys_cli_readers PRIVATE CLI11::CLI11)

add_executable(recsys_cli main.cpp)
target_link_libraries(recsys_cli PRIVATE recsys_cli_core)
set_target_properties(recsys_cli PROPERTIES OUTPUT_NAME recsys)
