#pragma once

#include <cstddef>

namespace recsys::test {

/// While this lives, it counts this thread's allocations or its requests to a Disk, and fails the nth.
class Fault {
 public:
  enum Of { kMemory, kDisk };
  static constexpr size_t kNever = 0;

  /// One that `lasts` fails all later ones too.
  Fault(Of what, size_t nth, bool lasts);
  Fault(const Fault&) = delete;
  ~Fault();

  size_t chances() const { return chances_; }

  /// Counts one chance.
  static bool strikes(Of what);

 private:
  Of what_;
  size_t nth_;
  bool lasts_;
  size_t chances_ = 0;
};

}  // namespace recsys::test
