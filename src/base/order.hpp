#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <vector>

namespace recsys {

template <class T>
void sort_distinct(std::vector<T>& values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

/// The value that `share` of them, which is below 1, come before; 0 if there are none. It reorders them.
template <class T>
T quantile(std::vector<T>& values, double share) {
  if (values.empty()) return 0;
  const auto place = values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

/// The places in `keys`, from that of the greatest down. Ties keep their order.
template <class Keys>
std::vector<uint32_t> falling_order(const Keys& keys) {
  std::vector<uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t place) { return keys[place]; });
  return order;
}

}  // namespace recsys
