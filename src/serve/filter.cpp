#include "serve/filter.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace recsys::serve {
namespace {

using data::Places;
using Is = Condition::Is;

/// Looks each value of the shorter list up in the longer.
template <class T, class Wanted>
void add_among(const data::SortedValues<T>& held, const std::vector<Wanted>& wanted, Places& places) {
  const std::span<const T> values = held.values();
  if (wanted.size() <= values.size()) {
    for (const T value : wanted) held.add_places(std::ranges::equal_range(values, value), places);
    return;
  }
  for (const T& value : values) {
    if (std::binary_search(wanted.begin(), wanted.end(), value)) held.add_places({&value, 1}, places);
  }
}

template <class T, class Wanted>
void add_beyond(const data::SortedValues<T>& held, Is is, const std::vector<Wanted>& bounds, Places& places) {
  const std::span<const T> values = held.values();
  for (const T bound : bounds) {
    const auto cut = is == Is::kAtLeast || is == Is::kBelow ? std::ranges::lower_bound(values, bound)
                                                            : std::ranges::upper_bound(values, bound);
    const bool wants_upper = is == Is::kAbove || is == Is::kAtLeast;
    held.add_places(wants_upper ? std::span(cut, values.end()) : std::span(values.begin(), cut), places);
  }
}

Places compare(const Condition& condition, const data::Column& column) {
  if (condition.is == Is::kPresent) return column.present;
  Places places;
  if (condition.is != Is::kAmong) {
    add_beyond(column.numbers, condition.is, condition.numbers, places);
    add_beyond(column.strings, condition.is, condition.strings, places);
    return places;
  }
  add_among(column.numbers, condition.numbers, places);
  add_among(column.strings, condition.strings, places);
  for (const bool value : condition.booleans) places |= column.booleans[value ? 1 : 0];
  if (condition.matches_missing) places |= ~column.present;
  for (size_t i = 0; i < column.lists.size() && !condition.lists.empty(); ++i) {
    const auto [list, place] = column.lists[i];
    if (std::ranges::binary_search(condition.lists, list->get<std::vector<std::string>>())) places.add(place);
  }
  return places;
}

}  // namespace

Places Condition::evaluate(const data::AttributeTable& table, size_t page) const {
  Places places = is == Is::kAnyOf ? Places() : compare(*this, *table.column(page, attribute));
  for (size_t i = 0; i < parts.size() && ~places != Places(); ++i) places |= parts[i].evaluate(table, page);
  return negated ? ~places : places;
}

const index::Selection& Filter::select(const data::Snapshot& data) const {
  constexpr size_t kPageSize = data::AttributeTable::kPageSize;
  const data::AttributeTable& table = data.attributes(data::kItems);
  const size_t items = data.count(data::kItems);
  if (table.stamp() == table_stamp_ && items == items_) return selection_;

  table_stamp_ = kNever;  // In case this throws.
  if (items != items_) page_stamps_.resize(std::min(page_stamps_.size(), std::min(items, items_) / kPageSize));
  items_ = items;
  page_stamps_.resize(compute::ceil_div(items, kPageSize), kNever);
  selection_.resize(page_stamps_.size() * Places::kWords);
  for (size_t page = 0; page < page_stamps_.size(); ++page) {
    if (page_stamps_[page] == table.stamp(page)) continue;
    const Places places = condition_.evaluate(table, page);
    for (size_t i = 0, word = page * Places::kWords; i < Places::kWords; ++i, ++word) {
      const size_t left = items - std::min(items, 64 * word);
      selection_.set_word(word, left >= 64 ? places.words[i] : places.words[i] & ((uint64_t{1} << left) - 1));
    }
    page_stamps_[page] = table.stamp(page);
  }
  table_stamp_ = table.stamp();
  return selection_;
}

}  // namespace recsys::serve
