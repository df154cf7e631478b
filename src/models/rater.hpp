#pragma once

#include <span>

#include "models/model.hpp"

namespace recsys::models {

/// The ability to predict ratings. A model that has it derives from this as well.
class Rater {
 public:
  /// Writes a finite rating for every item, whether or not the model knows the item or the asker. An item may be none.
  /// The caller clips to the rating scale.
  virtual void rate(const Query& query, std::span<const ItemId> items, std::span<float> ratings) const = 0;

 protected:
  ~Rater() = default;
};

}  // namespace recsys::models
