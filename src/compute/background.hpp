#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <thread>

/// What a library needs in order to keep a thread in somebody else's process.
namespace recsys::compute {

/// Starts a thread, named "recsys", that never receives the host's signals. Only its own faults reach a handler.
std::jthread start_background_thread(std::function<void(std::stop_token)> work);

/// Differs in a child of fork, which has none of its parent's other threads.
int64_t process_id();

}  // namespace recsys::compute
