#pragma once

#include <span>
#include <vector>

namespace recsys::data {

/// A figure measured on a sample of visitors, with what each of them adds to its error. The cases of one visitor are
/// alike, so it is visitors that count as independent draws.
class Estimate {
 public:
  /// The mean over all cases, from each visitor's sum and number of cases.
  static Estimate mean(std::span<const double> sums, std::span<const double> counts);

  double value() const { return value_; }

  /// Half the width of the 95% confidence interval, by the normal approximation; NaN for a single visitor.
  double margin() const;

  Estimate root() const;

  /// For two figures from the same visitors. Luck that they share cancels, so this can tell apart figures whose own
  /// intervals overlap.
  Estimate operator-(const Estimate& other) const;

 private:
  double value_ = 0;
  std::vector<double> influences_;
};

}  // namespace recsys::data
