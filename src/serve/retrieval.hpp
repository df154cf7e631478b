#pragma once

#include <optional>
#include <vector>

#include "serve/question.hpp"

namespace recsys::serve {

/// Leaves in `eligibility` the items that the request and the rules allow. This is the one place that decides so.
void decide_eligibility(Question& question, index::Eligibility& eligibility);

/// The one list of a query before any rule rearranges it: all that the first source offers, then what the second adds,
/// and so on. Only as much of it is worked out as is asked for. It keeps its memory.
class Retrieval {
 public:
  /// The question must outlive the use of this.
  void start(Question& question);

  /// At least the first `depth` items, unless the list has no more. They last until the next call.
  std::span<const Found> reach(size_t depth);

  /// From here on, takes only items of `selection`, which lies within the rules' filter.
  void narrow(const index::Selection& selection) { eligibility_.select(selection); }

 private:
  std::optional<Inquiry> inquiry_;
  const Rules* rules_ = nullptr;
  index::Eligibility eligibility_;
  index::TopK top_;
  std::vector<Found> found_;
  size_t turn_ = 0;  ///< Of the source that is answering.
  size_t found_before_turn_ = 0;
};

}  // namespace recsys::serve
