# The exact search has no call of its own in the ABI, so the driver links the insides for that one work.
file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
add_executable(recsys_bench ${sources})
target_link_libraries(recsys_bench PRIVATE recsys recsys_core SQLite::SQLite3)

# Their own scripts build these against an installed library. They are here for clang-tidy.
add_library(recsys_bench_hosts OBJECT EXCLUDE_FROM_ALL hosts/c/main.c hosts/cpp/main.cpp)
target_link_libraries(recsys_bench_hosts PRIVATE recsys::recsys recsys_warnings)
