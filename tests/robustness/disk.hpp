#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace recsys::test {

/// While this lives, all that SQLite asks of the disk is first shown to a function, which may fail it. Syncs go no
/// further. It is for one thread, and outlives the engines that are opened under it.
class Disk {
 public:
  struct Request {
    enum Kind : uint8_t { kOpen, kMap, kRead, kWrite, kTruncate, kSync, kDelete } kind;
    std::string_view path;
    int64_t offset = 0;  ///< Of a write, or the size to truncate to.
    std::string_view bytes;
  };

  /// `hear` returns a result code of SQLite's, or 0 to let the request through.
  explicit Disk(std::function<int(const Request&)> hear);
  Disk(const Disk&) = delete;
  ~Disk();
};

}  // namespace recsys::test
