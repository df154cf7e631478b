#pragma once

#include <memory_resource>
#include <string_view>

namespace recsys::cli {

// Holds the C strings of one call to the library.
class StringArena {
 public:
  // A NUL-terminated copy, valid until `clear`.
  const char* keep(std::string_view text) {
    auto* copy = static_cast<char*>(memory_.allocate(text.size() + 1, 1));
    copy[text.copy(copy, text.size())] = '\0';
    bytes_ += text.size() + 1;
    return copy;
  }

  std::size_t bytes() const { return bytes_; }

  void clear() {
    memory_.release();
    bytes_ = 0;
  }

 private:
  std::pmr::monotonic_buffer_resource memory_{1 << 16};
  std::size_t bytes_ = 0;
};

}  // namespace recsys::cli
