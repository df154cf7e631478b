#pragma once

#include <memory>
#include <string>

#include "tune/grades.hpp"

namespace recsys::tune {

/// Sets what models write about held-out ratings beside the reviews that came with those. Nothing is read until a model
/// has written something.
class WritingExam {
 public:
  explicit WritingExam(const Exam& exam);
  ~WritingExam();

  /// Passes over a model that writes nothing.
  void sit(const std::string& name, const serve::Deployment& deployment, const models::Means& means);

  /// {"writing": ...} for the report, or an empty object.
  Json describe() const;

 private:
  class Marking;

  const Exam& exam_;
  std::unique_ptr<Marking> marking_;
};

}  // namespace recsys::tune
