#pragma once

#include <optional>
#include <queue>
#include <vector>

#include "serve/limits.hpp"
#include "serve/retrieval.hpp"

namespace recsys::serve {

/// The retrieved list in the order that the rule "boost" gives it: by rank divided by weight. Ranks, unlike scores,
/// mean the same for every source. The list is deepened until no item further down could come next.
class Boosted {
 public:
  Boosted(Question& question, Retrieval& retrieval, Limits& limits);

  std::optional<Found> next();

 private:
  struct Entry {
    bool operator>(const Entry& other) const { return std::pair(place, rank) > std::pair(other.place, other.rank); }

    double place;
    size_t rank;
    Found found;
  };

  void deepen();

  Retrieval& retrieval_;
  Limits& limits_;
  std::vector<std::pair<const index::Selection*, double>> boosts_;
  double heaviest_ = 1;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> waiting_;
  size_t depth_ = 0;
  bool is_whole_ = false;
};

}  // namespace recsys::serve
