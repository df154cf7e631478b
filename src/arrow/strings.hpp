#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace recsys::arrow {

/// Strings end to end, so that they outlive their batch with no allocation for each.
class Strings {
 public:
  /// `write(out)` appends the next one to `out`.
  template <class Write>
  void add(Write write) {
    write(bytes_);
    bounds_.push_back(bytes_.size());
  }

  std::string_view operator[](size_t i) const { return {bytes_.data() + bounds_[i], bounds_[i + 1] - bounds_[i]}; }
  size_t size() const { return bounds_.size() - 1; }
  size_t bytes() const { return bytes_.size(); }

  void clear() {
    bytes_.clear();
    bounds_.resize(1);
  }

 private:
  std::string bytes_;
  std::vector<size_t> bounds_{0};
};

}  // namespace recsys::arrow
