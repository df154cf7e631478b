#pragma once

#include "models/time/timeline.hpp"

namespace recsys::models {

/// One visitor of time-svd++, fitted to their ratings with all else held fixed. At time t they add to a rating
///
///     (z + dev(t) z') . q  +  b + dev(t) b'  +  the mood of t's sitting
///
/// which is a ridge regression. The moods are many, but each has a closed form given the rest, so they are solved for
/// inside each product, and conjugate gradients see only [z, b, z', b'].
class Drift {
 public:
  struct Setting {
    /// Reads "factors", "regularization", "drift_regularization" and "sitting_regularization".
    static Setting from(const Options& options, Period period, float slope_penalty);

    Period period;
    size_t factors;
    float regularization;
    float drift_ratio;    ///< The penalty of z', over that of z.
    float sitting_zeros;  ///< A mood is the mean of its errors and of so many zeros.
    float slope_penalty;  ///< Of b'.
  };

  /// `residuals` has what the rest of the model leaves of each rating, and z is drawn towards `anchor`. The setting and
  /// the ratings must outlive the use of this, which keeps its memory from one fit to the next.
  void fit(const Setting& setting, compute::View<const float> item_vectors, std::span<const Rating> ratings,
           std::span<const float> residuals, std::span<const float> anchor);

  /// Writes [z + dev z', 1, b + dev b'], as RatingModel lays a visitor out. dev stays within what the ratings span.
  void vector_at(double time, std::span<float> vector) const;

  /// 0 outside their sittings.
  float mood_at(double time) const;

  /// b', and from 0 to 1 how far it rests on the ratings rather than on its penalty.
  std::pair<float, float> slope() const;

  /// By rating: what is left of its residual.
  std::span<const float> errors() const { return errors_; }

  /// By rating: the part of its prediction that comes from z', b' and the mood.
  void write_passing_parts(std::span<float> parts) const;

  /// By rating: the share of a change to its whole sitting that the mood would not take up.
  void write_firmness(std::span<float> shares) const;

 private:
  struct Sitting {
    size_t first;
    size_t count;
    float mood;
  };

  float dev_at(double time) const;
  float firmness_of(size_t count) const {
    return setting_->sitting_zeros / (setting_->sitting_zeros + static_cast<float>(count));
  }
  /// Writes half . [q, 1] for each rating.
  void score(std::span<const float> half, std::span<float> scores) const;
  /// Sets `errors_` to the predictions of `x`, moods aside.
  void predict(std::span<const float> x);
  /// Fits the moods to `errors_`, and takes them from it.
  void take_out_moods();
  void add_gradient_of_errors(std::span<float> gradient);

  const Setting* setting_ = nullptr;
  compute::View<const float> item_factors_;
  std::span<const Rating> ratings_;
  float first_place_ = 0;
  float mean_place_ = 0;
  float last_place_ = 0;
  std::vector<Sitting> sittings_;
  std::vector<float> x_;  ///< [z, b, z', b']
  // By rating.
  std::vector<Row> rows_;
  std::vector<float> devs_;
  std::vector<float> errors_;
  std::vector<float> scratch_;
};

}  // namespace recsys::models
