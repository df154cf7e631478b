#include "support/shop.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/random.hpp"

namespace recsys::test {
namespace {

std::string review_of(size_t aisle, size_t shelf, bool is_liked, Random random) {
  constexpr std::array kVerdicts{"poor", "flimsy", "great", "sturdy"};
  const char* const verdict = kVerdicts[(is_liked ? 2 : 0) + random.below(2)];
  const std::string first = Shop::part(aisle, random.below(Shop::kParts));
  const std::string second = Shop::part(aisle, random.below(Shop::kParts));
  const std::array endings{fmt::format("It has a {} {}.", verdict, second), std::string("It came today."),
                           fmt::format("I use the {} with the model{}x{}.", second, aisle, shelf)};
  return fmt::format("The {} is {}. {}", first, verdict, endings[random.below(endings.size())]);
}

}  // namespace

std::string Shop::part(size_t aisle, size_t k) {
  constexpr std::array<const char*, kParts> kNames{"handle", "lid", "strap", "motor"};
  return kNames[k] + std::to_string(aisle);
}

double Shop::share_in(size_t aisle, const Ids& ids) const {
  const auto inside = std::ranges::count_if(ids, [&](const std::string& id) { return aisle_of(id) == aisle; });
  return static_cast<double>(inside) / ids.size();
}

Json Shop::item_attributes() const {
  Json all;
  for (size_t k = 0; k < items; ++k) {
    const std::string aisle = "aisle" + std::to_string(k % aisles);
    all[item(k)] = {{"aisle", aisle},
                    {"title", aisle + " thing " + std::to_string(k)},
                    {"brand", "brand" + std::to_string(k % (3 * aisles))},
                    {"price", 1 + k % 7}};
  }
  return all;
}

Json Shop::user_attributes() const {
  Json all;
  for (size_t k = 0; k < users; ++k) {
    all[user(k)] = {{"club", "club" + std::to_string(k % aisles)}, {"town", "town" + std::to_string(k % 3)}};
  }
  return all;
}

Events Shop::events() const {
  Random random(seed);
  Events all;
  for (size_t round = 0; round < events_per_user; ++round) {
    for (size_t k = 0; k < users; ++k) {
      const bool strays = random.below(5) == 0;
      const size_t aisle = (k + (strays ? 1 + random.below(aisles - 1) : 0)) % aisles;
      const size_t shelves = items / aisles;
      const auto shelf = static_cast<size_t>(std::pow(random.uniform(), 1.5F) * shelves);
      Event event{.user = user(k),
                  .item = item(shelf * aisles + aisle),
                  .time = 1.6e9 + 1800.0 * all.size(),
                  .rating = (strays ? 1 : 4) + random.below(2)};
      if (random.below(4) == 0) event.type = "purchase";
      if (random.below(4) == 0) event.value = 1 + random.below(20);
      if ((round + k / aisles) % 6 == 0) event.text = review_of(aisle, shelf, !strays, Random(seed).fork(all.size()));
      all.push_back(std::move(event));
    }
  }
  return all;
}

}  // namespace recsys::test
