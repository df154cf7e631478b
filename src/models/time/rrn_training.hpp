#pragma once

#include "models/time/timeline.hpp"

namespace recsys::models {

/// Beside what Svdpp, ItemCourses and the visitors' RrnNetwork load, it stores the "item.baselines" of their Encoding.
Weights train_rrn(Training& training);

}  // namespace recsys::models
