#include "engine/marks.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace recsys::engine {

bool ReplayFilter::is_new(std::string_view source, uint64_t sequence) {
  if (const auto mark = stored_.find(source); mark == stored_.end()) {
    check_id(source, "source", RECSYS_INVALID_DATA);
  } else if (sequence <= mark->second) {
    return false;
  }
  return taken_[source].insert(sequence).second;
}

Marks ReplayFilter::raised() const {
  Marks marks;
  for (const auto& [source, sequences] : taken_) marks.emplace(source, std::ranges::max(sequences));
  return marks;
}

}  // namespace recsys::engine
