#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <span>
#include <string_view>
#include <vector>

namespace recsys::text {

/// How written texts compare with references, and with each other. docs/models/reviews.md defines each figure.
class Scores {
 public:
  using Words = std::span<const uint32_t>;

  /// The words below this number are features.
  explicit Scores(size_t features) : outputs_with_(features) {}

  void add(Words output, Words reference);

  /// By name. A share of nothing is 0.
  std::vector<std::pair<std::string_view, double>> figures() const;

 private:
  static constexpr size_t kOrders = 4;

  /// The geometric mean of the precisions of the first orders.
  double precision(size_t orders) const;

  double cases_ = 0;
  double answered_ = 0;
  double reference_words_ = 0;
  /// Of n-grams, from n = 1.
  std::array<double, kOrders> written_{};
  std::array<double, kOrders> matched_{};
  /// Sums over the cases.
  double rouge1_ = 0;
  double rouge2_ = 0;
  double rouge_l_ = 0;
  double rouge_su4_ = 0;
  double coverage_ = 0;
  double matches_ = 0;
  double cases_with_features_ = 0;
  std::vector<double> outputs_with_;  ///< By feature.
  std::set<std::vector<uint32_t>> distinct_;
};

/// Up to four words in a row. Its unused places are alike.
using Gram = std::array<uint32_t, 4>;

/// In rising order, with repeats.
std::vector<Gram> grams_of(std::span<const uint32_t> words, size_t length);

}  // namespace recsys::text
