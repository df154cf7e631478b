#pragma once

#include <optional>
#include <vector>

#include "base/function_ref.hpp"
#include "base/random.hpp"
#include "serve/question.hpp"

namespace recsys::serve {

/// The rule "explore", for one list: which places go to little-shown items, and which items those are. Both are drawn
/// from the request's seed and who asks, so pages are stable and visitors differ.
class Explorer {
 public:
  /// `eligibility` is memory to use.
  Explorer(Question& question, index::Eligibility& eligibility);

  /// Places count from 0. Any run of them has the rule's share, rounded up or down.
  bool has_place(size_t place) const;

  /// None if it finds no item that `is_open`.
  std::optional<Found> draw(FunctionRef<bool(data::ItemId)> is_open);

 private:
  void fill_pool();
  void add_to_pool(data::ItemId item, double weight);

  Inquiry inquiry_;
  index::Eligibility& eligibility_;
  Random random_;
  double share_;
  double phase_;
  std::vector<index::Scored> pool_;  ///< The next to be drawn is last.
};

}  // namespace recsys::serve
