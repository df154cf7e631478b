# How everything is compiled. The CPU's features are chosen at run time, so there is no -march and no -ffast-math.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

set(CMAKE_CXX_FLAGS_SANITIZED "-O1 -g1 -D_GLIBCXX_ASSERTIONS")
if(RECSYS_SANITIZE)
  add_compile_options(-fsanitize=${RECSYS_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${RECSYS_SANITIZE})
  add_compile_definitions(RECSYS_SANITIZED)
  # Clang objects to how GCC 12's own library writes stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(RECSYS_SANITIZE STREQUAL "thread")
  add_compile_definitions(RECSYS_THREAD_SANITIZED)
endif()

# These check every use of a pointer, which takes a third of the build, and AddressSanitizer finds most of what they would.
if(RECSYS_SANITIZE MATCHES "undefined" AND NOT RECSYS_SANITIZE_POINTERS)
  add_compile_options(-fno-sanitize=null,alignment,vptr,object-size,pointer-overflow)
endif()

add_library(recsys_warnings INTERFACE)
target_compile_options(recsys_warnings INTERFACE -Wall -Wextra -Wpedantic -Wno-missing-field-initializers)
