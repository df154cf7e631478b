#pragma once

#include "models/reviews/reviews.hpp"
#include "nn/fit.hpp"
#include "store/weights.hpp"

/// What a3ncf and hss share in training. They predict
///
///     mean + b_u + b_i + trust unit network(u, i)
///
/// The network learns what plain biases leave, and is trusted as far as held-out ratings bear it out. The biases are
/// then fitted again to what it leaves. With no trust, this is mf with no factors.
namespace recsys::models {

/// Users or items, a row for each.
struct Vectors {
  nn::Tensor learned;
  nn::Tensor given;  ///< What is known of them beforehand. It may have no columns.
};

struct VectorTable {
  Vectors look_up(nn::Tape& tape, std::span<const data::Row> rows) const;

  nn::Parameter learned;
  nn::Parameter given;
};

/// The layers between the vectors and a rating.
class PairHead {
 public:
  /// One column, with a row for each of `items`. `users` has as many rows, or one.
  virtual nn::Tensor residuals(nn::Tape& tape, const Vectors& users, const Vectors& items, float dropout) const = 0;

 protected:
  ~PairHead() = default;
};

struct PairNetwork {
  /// The names to declare the two learned tables under.
  static constexpr const char* kUsers = "user.vectors";
  static constexpr const char* kItems = "item.vectors";

  /// Adds `weight` times the squared errors of some of `ratings`.
  void add_loss(nn::Tape& tape, std::span<const PairRating> ratings, std::span<const uint32_t> examples, float dropout,
                float weight = 1) const;

  std::vector<float> predict(std::span<const PairRating> ratings, compute::Workers& workers) const;
  double squared_error(std::span<const PairRating> ratings, compute::Workers& workers) const;

  /// What PairModel loads, and every other parameter under its name.
  store::Weights weights(Training& training, const RatedReviews& data, nn::Parameters parameters) const;

  const PairHead& head;
  VectorTable users;
  VectorTable items;
};

}  // namespace recsys::models
