#pragma once

namespace recsys::index {

enum class Measure {
  kDot,
  kCosine,  ///< The dot product over the row's length. The query is taken as it is.
};

}  // namespace recsys::index
