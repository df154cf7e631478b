# The exact search has no call of its own in the ABI, so the driver links the insides for that one work.
file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
add_executable(recsys_bench ${sources})
target_link_libraries(recsys_bench PRIVATE recsys recsys_core SQLite::SQLite3)
