#pragma once

#include <cstddef>
#include <string>

/// What this process may use: the machine's, or less where its affinity mask or a control group above it says so.
namespace recsys::compute {

/// `root` holds the folders proc and sys.
size_t usable_memory(const std::string& root = "");
size_t usable_cores(const std::string& root = "");

}  // namespace recsys::compute
