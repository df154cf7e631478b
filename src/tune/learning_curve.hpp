#pragma once

#include "tune/grades.hpp"

namespace recsys::tune {

using Trainer = FunctionRef<models::Trained(const data::Snapshot&)>;

/// How the leading metric grows with the data, as the report of recsys_evaluate has it. Models learn from an eighth, a
/// quarter, a half and all of the training visitors, and each sits the whole exam. `with_all` are the grades of the
/// last, where they are known already.
Json learning_curve(const Exam& exam, Trainer train, const Grades* with_all, const models::Means& means);

}  // namespace recsys::tune
