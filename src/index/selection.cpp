#include "index/selection.hpp"

#include <bit>
#include <utility>

namespace recsys::index {

std::span<const data::ItemId> Selection::items() const {
  if (listed_ == stamp_) return items_;
  items_.clear();
  for (uint32_t place = 0; place < words_.size(); ++place) {
    for (uint64_t left = words_[place]; left != 0; left &= left - 1) {
      items_.push_back(data::ItemId{place * 64 + std::countr_zero(left)});
    }
  }
  listed_ = stamp_;
  return items_;
}

void Selection::resize(size_t words) {
  for (size_t place = words; place < words_.size(); ++place) set_word(place, 0);
  words_.resize(words);
}

void Selection::set_word(size_t place, uint64_t word) {
  const uint64_t old = std::exchange(words_[place], word);
  if (old == word) return;
  count_ += std::popcount(word) - std::popcount(old);
  stamp_ = new_stamp();
}

}  // namespace recsys::index
