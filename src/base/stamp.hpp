#pragma once

#include <atomic>
#include <cstdint>

namespace recsys {

/// Names one state of something that changes, so that a cache can tell whether it is current. It is unique in the
/// process, since a thread's caches serve every engine. 0 is never given out.
using Stamp = uint64_t;

inline Stamp new_stamp() {
  static std::atomic<Stamp> last = 0;
  return ++last;
}

}  // namespace recsys
