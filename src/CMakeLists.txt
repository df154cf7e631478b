# The layers below the C ABI know only its constants, so that they cannot call it, and need no rebuilding when it grows.
set(header ${PROJECT_SOURCE_DIR}/include/recsys_c.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(STRINGS ${header} constants REGEX "^#define RECSYS_[A-Z_]+ (\"[0-9.]+\"|[0-9]+)( |$)")
list(TRANSFORM constants REPLACE " +/\\*.*" "")
list(FILTER constants INCLUDE REGEX "^#define")
list(JOIN constants "\n" constants)
file(CONFIGURE OUTPUT generated/recsys_constants.h CONTENT
  "#pragma once\n#include <stdint.h>\ntypedef int32_t recsys_status;\n@constants@\n")

# How other programs write tables. The library and the command line each link a copy.
file(GLOB convention_sources CONFIGURE_DEPENDS conventions/*.cpp)
add_library(recsys_conventions STATIC ${convention_sources})
target_include_directories(recsys_conventions PRIVATE .)
target_link_libraries(recsys_conventions PRIVATE fmt::fmt nlohmann_json::nlohmann_json recsys_warnings)

# Everything below the C ABI. The tests link it directly.
foreach(layer base compute text data index nn store models serve tune engine arrow)
  file(GLOB_RECURSE layer_sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  list(APPEND core_sources ${layer_sources})
endforeach()
add_library(recsys_core STATIC ${core_sources})
target_include_directories(recsys_core PUBLIC . INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(recsys_core SYSTEM PUBLIC base/patches ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_include_directories(recsys_core SYSTEM PRIVATE ${DNNL_INCLUDE_DIR} ${UTFCPP_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_compile_options(recsys_core PRIVATE -fno-math-errno)
target_link_libraries(recsys_core
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json tsl::robin_map Threads::Threads recsys_warnings
  PRIVATE recsys_conventions ${DNNL_LIBRARY} ${OpenMP_CXX_LIBRARIES} hwy::hwy ICU::uc SQLite::SQLite3 TBB::tbb)

# A fuzzer learns nothing from the branches of arithmetic, and watching them would take most of its time.
if(RECSYS_SANITIZE MATCHES "fuzzer")
  list(FILTER core_sources INCLUDE REGEX "/src/(compute|nn)/")
  set_source_files_properties(${core_sources} PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
endif()

file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp)
add_library(recsys_api OBJECT ${api_sources})
target_compile_definitions(recsys_api PRIVATE RECSYS_BUILDING)
target_link_libraries(recsys_api PRIVATE recsys_core)

add_library(recsys SHARED)
target_include_directories(recsys PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(recsys PRIVATE recsys_api recsys_core)
# nodelete: oneTBB's workers outlive a dlclose, and would return into unmapped code.
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(recsys PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
set_target_properties(recsys PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports})
