#include "data/event_lists.hpp"

#include <doctest/doctest.h>

#include "base/random.hpp"

namespace recsys::test {
namespace {

TEST_CASE("event lists agree with plain vectors, at every length and limit") {
  constexpr uint32_t kKeys = 6;
  data::EventLists lists;
  std::vector<std::vector<data::EventIndex>> twin(kKeys);
  for (uint32_t key = 0; key < kKeys; ++key) lists.add_key(key);

  Random random(3);
  for (data::EventIndex event = 0; event < 8000; ++event) {
    // The first key comes to several chunks of the largest size, and the last stays empty.
    const uint32_t longer = random.below(1 + random.below(kKeys - 1));
    lists.append(longer, event);
    twin[longer].push_back(event);

    const uint32_t other = random.below(kKeys);
    for (const auto& [key, limit] : {std::pair(longer, event + 1), {other, random.below(event + 2)}}) {
      const std::vector expected(std::reverse_iterator(std::ranges::lower_bound(twin[key], limit)), twin[key].rend());
      std::vector<data::EventIndex> gathered;
      lists.gather(key, limit, gathered);
      std::vector<data::EventIndex> walked;
      lists.walk(key, limit, [&](data::EventIndex index) {
        walked.push_back(index);
        return true;
      });
      REQUIRE(gathered == expected);
      REQUIRE(walked == expected);
      REQUIRE(lists.count(key, limit) == expected.size());
    }
  }
}

}  // namespace
}  // namespace recsys::test
