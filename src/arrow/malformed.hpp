#pragma once

#include "base/error.hpp"

namespace recsys::arrow {

/// Refuses what Arrow's specification forbids, which is a fault of the program that made the stream.
template <class... Args>
[[noreturn, gnu::cold]] void malformed(fmt::format_string<Args...> format, Args&&... args) {
  fail(RECSYS_INVALID_ARGUMENT, "stream", "the Arrow stream is malformed: {}",
       fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace recsys::arrow
