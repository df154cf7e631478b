#pragma once

#include <string>

#include "support/engine.hpp"

namespace recsys::test {

/// A generated shop with a planted structure. Item k lies in aisle k % aisles, and low numbers sell best. User k keeps
/// to aisle k % aisles and rates its items 4 or 5; one event in five strays elsewhere, and is rated 1 or 2.
struct Shop {
  static std::string user(size_t k) { return "user-" + std::to_string(k); }
  static std::string item(size_t k) { return "item-" + std::to_string(k); }
  /// The reviews of an aisle's items speak of its parts, and of no other's.
  static constexpr size_t kParts = 4;
  static std::string part(size_t aisle, size_t k);
  size_t aisle_of(const std::string& id) const { return std::stoul(id.substr(id.find('-') + 1)) % aisles; }

  /// The share of `ids` that lie in the aisle.
  double share_in(size_t aisle, const Ids& ids) const;

  /// In order of time. Some are purchases, some carry a value, and one in six has a short review.
  Events events() const;

  /// For `put_items`: each has its "aisle", a "title" that names it, a "brand" and a "price".
  Json item_attributes() const;
  /// For `put_users`: each has the "club" of their aisle, and a "town" that says nothing.
  Json user_attributes() const;

  size_t users = 240;
  size_t items = 120;
  size_t aisles = 4;
  size_t events_per_user = 16;
  uint64_t seed = 1;
};

}  // namespace recsys::test
