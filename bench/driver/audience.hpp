#pragma once

#include <cmath>
#include <vector>

#include "base/random.hpp"

/// A generated shop.
///
/// Popularity follows Zipf's law, and has nothing to do with taste. Tastes overlap, so that the vectors form no clean
/// clusters: an item has a niche within a department, and quite apart from that a style; a user follows several of
/// each.
namespace recsys::bench {

constexpr uint32_t kNiches = 1024;
constexpr uint32_t kNichesInDepartment = 32;
constexpr uint32_t kStyles = 256;
/// An item's share of the events goes by (rank + kZipfOffset) to the power of -kZipfPower.
constexpr double kZipfOffset = 20;
constexpr double kZipfPower = 0.7;

/// Below `bound`, with low numbers the more likely.
inline uint32_t skewed(uint32_t bound, Random& random) { return random.below(random.below(bound) + 1); }

/// The users who may meet an item. Each is listed as often as they are active.
struct Audience {
  Audience(uint32_t users, Random random) {
    for (uint32_t user = 0; user < users; ++user) {
      const auto activity = static_cast<size_t>(std::ceil(std::exp(0.8F * random.normal())));
      const auto join = [&](std::vector<uint32_t>& fans) { fans.insert(fans.end(), activity, user); };
      join(everyone);
      for (uint32_t left = 1 + random.below(4); left > 0; --left) {
        const uint32_t niche = skewed(kNiches, random);
        join(of_niche[niche]);
        join(of_department[niche / kNichesInDepartment]);
      }
      for (uint32_t left = 1 + random.below(2); left > 0; --left) join(of_style[skewed(kStyles, random)]);
    }
  }

  uint32_t draw(uint32_t niche, uint32_t style, Random& random) const {
    const float why = random.uniform();
    const std::vector<uint32_t>& fans = why < 0.45F   ? of_niche[niche]
                                        : why < 0.65F ? of_department[niche / kNichesInDepartment]
                                        : why < 0.9F  ? of_style[style]
                                                      : everyone;
    const std::vector<uint32_t>& pool = fans.empty() ? everyone : fans;
    return pool[random.below(pool.size())];
  }

  std::vector<uint32_t> everyone;
  std::vector<std::vector<uint32_t>> of_niche{kNiches}, of_department{kNiches / kNichesInDepartment}, of_style{kStyles};
};

}  // namespace recsys::bench
