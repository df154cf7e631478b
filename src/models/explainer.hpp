#pragma once

#include "base/json.hpp"
#include "models/model.hpp"

namespace recsys::models {

/// The ability to give reasons of one's own, such as aspects or a sentence. A model that has it derives from this as
/// well. The item may have been chosen by another model.
class Explainer {
 public:
  /// Adds keys to the object `reasons`, or none where it has nothing to say of the item.
  virtual void explain(const Query& query, ItemId item, Json& reasons) const = 0;

 protected:
  ~Explainer() = default;
};

}  // namespace recsys::models
