#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/immortal.hpp"

namespace recsys::data {

/// An array that is copied in O(1), for the values that change between snapshots. Copies share pages, and the first
/// edit of a page after `seal` copies that page. Elements that were never edited read as `T{}`.
template <class T, size_t PageSize>
class SharedArray {
 public:
  static constexpr size_t kPageSize = PageSize;

  std::span<const T, kPageSize> page(size_t number) const {
    static const Page& blank = immortal(Page());
    const bool present = directory_ && number < directory_->pages.size() && directory_->pages[number];
    return present ? directory_->pages[number]->values : blank.values;
  }

  const T& operator[](size_t i) const { return page(i / kPageSize)[i % kPageSize]; }

  T& edit(size_t i) {
    const size_t number = i / kPageSize;
    const bool is_own = directory_ && number < directory_->pages.size() && directory_->pages[number] &&
                        directory_->pages[number]->generation == generation_;
    if (!is_own) [[unlikely]] {
      take_page(number);
    }
    return directory_->pages[number]->values[i % kPageSize];
  }

  /// Call after copying, before the next edit.
  void seal() { ++generation_; }

 private:
  struct Page {
    uint64_t generation = 0;
    std::array<T, kPageSize> values{};  // NOLINT(bugprone-invalid-enum-default-initialization): members have theirs.
  };
  struct Directory {
    uint64_t generation = 0;
    std::vector<std::shared_ptr<Page>> pages;
  };

  [[gnu::noinline]] void take_page(size_t number) {
    const auto own = [&]<class Node>(std::shared_ptr<Node>& node) -> Node& {
      if (!node || node->generation != generation_)
        node = node ? std::make_shared<Node>(*node) : std::make_shared<Node>();
      node->generation = generation_;
      return *node;
    };
    auto& pages = own(directory_).pages;
    if (number >= pages.size()) pages.resize(number + 1);
    own(pages[number]);
  }

  std::shared_ptr<Directory> directory_;
  uint64_t generation_ = 0;
};

}  // namespace recsys::data
