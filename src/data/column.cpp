#include "data/column.hpp"

#include <nlohmann/json.hpp>

namespace recsys::data {

Number number_of(const Json& number) {
  if (number.is_number_unsigned()) return number.get<uint64_t>();
  if (number.is_number_integer()) return number.get<int64_t>();
  return number.get<double>();
}

Column::Column(const AttributeTable& table, size_t page, std::string_view name) {
  std::vector<std::pair<Number, uint8_t>> found_numbers;
  std::vector<std::pair<std::string_view, uint8_t>> found_strings;
  for (size_t place = 0; place < AttributeTable::kPageSize; ++place) {
    const Json* const attributes = table[page * AttributeTable::kPageSize + place];
    if (attributes == nullptr) continue;
    const auto value = attributes->find(name);
    if (value == attributes->end()) continue;
    present.add(place);
    if (value->is_boolean()) {
      booleans[value->get<bool>() ? 1 : 0].add(place);
    } else if (value->is_number()) {
      found_numbers.emplace_back(number_of(*value), place);
    } else {
      if (value->is_array()) lists.emplace_back(&*value, place);
      for (const Json& string : *value) found_strings.emplace_back(string.get<std::string_view>(), place);
    }
  }
  numbers = SortedValues(std::move(found_numbers));
  strings = SortedValues(std::move(found_strings));
}

}  // namespace recsys::data
