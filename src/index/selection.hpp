#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/stamp.hpp"
#include "data/ids.hpp"

namespace recsys::index {

/// The items that pass a filter. It belongs to one thread.
class Selection {
 public:
  bool contains(data::ItemId item) const { return (words_[number(item) / 64] >> number(item) % 64 & 1) != 0; }
  size_t count() const { return count_; }
  /// A bit for each item.
  std::span<const uint64_t> words() const { return words_; }
  /// In rising order. They are listed when first asked for.
  std::span<const data::ItemId> items() const;

  /// Changes when the items do.
  Stamp stamp() const { return stamp_; }

  /// New words are zeros.
  void resize(size_t words);
  void set_word(size_t place, uint64_t word);

 private:
  std::vector<uint64_t> words_;
  size_t count_ = 0;
  Stamp stamp_ = new_stamp();
  mutable std::vector<data::ItemId> items_;
  mutable Stamp listed_ = 0;
};

}  // namespace recsys::index
