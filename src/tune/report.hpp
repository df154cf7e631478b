#pragma once

#include "tune/grades.hpp"
#include "tune/plan.hpp"

/// The parts of the report of recsys_evaluate.
namespace recsys::tune {

Json describe(const data::Estimate& estimate);

/// All that a figure needs beside it to mean something: the split, the task, the candidates and the metrics' variants.
Json describe(const Exam& exam, const std::optional<data::Holdout>& holdout);

/// With each metric's difference from the baseline's, if there is one.
Json describe(const Grades& grades, const Grades* baseline, Task task);

}  // namespace recsys::tune
