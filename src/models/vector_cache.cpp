#include "models/vector_cache.hpp"

#include <algorithm>

namespace recsys::models {

template <class Use>
bool VectorCache::with_entry(const data::History& history, Use use) {
  if (!history.is_as_stored() || history.events().empty()) return false;
  const data::Visitor visitor = history.visitor();
  // Ids are dense, so the users or the sessions that came lately never share an entry.
  constexpr uint32_t kSessionStep = 40503;
  const uint32_t place = (number(visitor.user) + kSessionStep * number(visitor.session)) % kEntries;
  Entry& entry = entries_[place];
  if (entry.in_use.test_and_set(std::memory_order_acquire)) return false;
  const Version version{visitor, history.events().size(), history.end_of_events(),
                        history.snapshot().meaning_version()};
  const bool result = use(entry.version, version, vectors_[place]);
  entry.in_use.clear(std::memory_order_release);
  return result;
}

bool VectorCache::find(const data::History& history, std::span<float> vector) {
  return with_entry(history, [&](const Version& stored, const Version& wanted, std::span<float> cached) {
    if (stored == wanted) std::ranges::copy(cached, vector.begin());
    return stored == wanted;
  });
}

void VectorCache::keep(const data::History& history, std::span<const float> vector) {
  with_entry(history, [&](Version& stored, const Version& wanted, std::span<float> cached) {
    stored = wanted;
    std::ranges::copy(vector, cached.begin());
    return true;
  });
}

}  // namespace recsys::models
