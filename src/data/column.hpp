#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "data/attribute_table.hpp"

namespace recsys::data {

/// Some of the places in a page of an AttributeTable.
struct Places {
  static constexpr size_t kWords = AttributeTable::kPageSize / 64;

  void add(size_t place) { words[place / 64] |= uint64_t{1} << place % 64; }

  Places& operator|=(const Places& other) {
    for (size_t i = 0; i < kWords; ++i) words[i] |= other.words[i];
    return *this;
  }
  Places operator~() const {
    Places others;
    for (size_t i = 0; i < kWords; ++i) others.words[i] = ~words[i];
    return others;
  }
  bool operator==(const Places&) const = default;

  std::array<uint64_t, kWords> words{};
};

/// The distinct values of one type in rising order, and the places that hold each.
template <class T>
class SortedValues {
 public:
  SortedValues() = default;
  explicit SortedValues(std::vector<std::pair<T, uint8_t>> found) {
    std::ranges::sort(found);
    for (const auto& [value, place] : found) {
      if (values_.empty() || values_.back() != value) {
        values_.push_back(value);
        starts_.push_back(places_.size());
      }
      places_.push_back(place);
    }
    starts_.push_back(places_.size());
  }

  std::span<const T> values() const { return values_; }

  /// Adds the places of `some`, which lie within `values()`.
  void add_places(std::span<const T> some, Places& places) const {
    if (some.empty()) return;
    const size_t first = some.data() - values_.data();
    for (uint32_t i = starts_[first]; i < starts_[first + some.size()]; ++i) places.add(places_[i]);
  }

 private:
  std::vector<T> values_;
  std::vector<uint32_t> starts_;
  std::vector<uint8_t> places_;
};

/// It holds every 64-bit integer exactly, so long numeric codes never pass for each other.
using Number = long double;
Number number_of(const Json& number);

/// One attribute of one page, laid out for filters.
struct Column {
  Column() = default;
  Column(const AttributeTable& table, size_t page, std::string_view name);

  Places present;
  std::array<Places, 2> booleans;  ///< False, and true.
  SortedValues<Number> numbers;
  SortedValues<std::string_view> strings;  ///< Those within lists too.
  std::vector<std::pair<const Json*, uint8_t>> lists;
};

}  // namespace recsys::data
