#pragma once

#include <utility>

#include "tune/grades.hpp"

namespace recsys::tune {

/// An exam that a served model and its challenger can both sit fairly. It is on the events that arrived last, which
/// came after the served model was trained, and which the challenger is not to be given.
class Trial {
 public:
  /// `served` learned from the first `learned` events of `data`. The memory that this keeps is taken out of `means`.
  Trial(const data::Snapshot& data, const serve::Deployment& served, data::EventIndex learned, models::Means& means);

  const Exam& exam() const { return exam_; }

  /// The events before the exam's, in their order of arrival.
  const data::Snapshot& past() const { return exam_.split.train; }

  /// Whether the challenger is no worse by the leading metric, and the figures that say so.
  std::pair<bool, Json> judge(const Grades& served, const Grades& challenger) const;

 private:
  Exam exam_;
};

}  // namespace recsys::tune
