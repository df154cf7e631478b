#pragma once

#include <cstddef>

/// What this process may use: the machine's, or its container's share where cgroup v2 sets one.
namespace recsys::compute {

size_t usable_memory();
size_t usable_cores();

}  // namespace recsys::compute
