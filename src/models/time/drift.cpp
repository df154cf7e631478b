#include "models/time/drift.hpp"

#include <numeric>

#include "compute/conjugate_gradients.hpp"

namespace recsys::models {
namespace {

constexpr int kSteps = 20;
constexpr float kTolerance = 3e-3F;
/// Koren's: a visitor drifts fast at first, and then more slowly.
constexpr float kDevPower = 0.4F;

}  // namespace

Drift::Setting Drift::Setting::from(const Options& options, Period period, float slope_penalty) {
  const auto real = [&](std::string_view name) { return static_cast<float>(options.real(name)); };
  return {period,
          static_cast<size_t>(options.integer("factors")),
          real("regularization"),
          real("drift_regularization"),
          real("sitting_regularization"),
          slope_penalty};
}

void Drift::fit(const Setting& setting, compute::View<const float> item_vectors, std::span<const Rating> ratings,
                std::span<const float> residuals, std::span<const float> anchor) {
  setting_ = &setting;
  item_factors_ = item_vectors.block(0, 0, item_vectors.rows, setting.factors);
  ratings_ = ratings;
  sittings_.clear();
  for_each_bucket(ratings, setting.period.sitting(),
                  [&](size_t first, size_t count) { sittings_.push_back({first, count}); });

  // A sitting is one moment, so that the order within it is not taken for a drift.
  first_place_ = mean_place_ = last_place_ = 0;
  rows_.resize(ratings.size());
  for (auto* const numbers : {&devs_, &errors_, &scratch_}) numbers->assign(ratings.size(), 0);
  std::ranges::transform(ratings, rows_.begin(), &Rating::other);
  if (!sittings_.empty()) {
    const auto place_of = [&](const Sitting& sitting) { return setting.period.place(ratings[sitting.first].time); };
    double sum = 0;
    for (const Sitting& sitting : sittings_) sum += static_cast<double>(sitting.count) * place_of(sitting);
    first_place_ = place_of(sittings_.front());
    mean_place_ = static_cast<float>(sum / static_cast<double>(ratings.size() - sittings_.front().first));
    last_place_ = place_of(sittings_.back());
  }
  for (const auto& [first, count, mood] : sittings_) std::fill_n(&devs_[first], count, dev_at(ratings[first].time));

  const size_t half = setting.factors + 1;
  const float penalty = rating_penalty(static_cast<float>(ratings.size()), setting.regularization);
  const auto gradient_at_anchor = [&](std::span<const float> x, std::span<float> out) {
    predict(x);
    compute::scale_add(-1, residuals, 1, errors_);
    take_out_moods();
    std::ranges::fill(out, 0);
    add_gradient_of_errors(out);
  };
  const auto multiply = [&](std::span<const float> v, std::span<float> out) {
    predict(v);
    take_out_moods();
    std::ranges::transform(v, out.begin(), [&](float value) { return penalty * value; });
    for (float& value : out.last(half)) value *= setting.drift_ratio;
    out[half - 1] = Biases::kVisitorZeros * v[half - 1];
    out.back() = setting.slope_penalty * v.back();
    add_gradient_of_errors(out);
  };
  x_.assign(2 * half, 0);
  std::ranges::copy(anchor.first(setting.factors), x_.begin());
  compute::conjugate_gradients(x_, kSteps, kTolerance, gradient_at_anchor, multiply);

  predict(x_);
  compute::scale_add(1, residuals, -1, errors_);
  take_out_moods();
}

void Drift::vector_at(double time, std::span<float> vector) const {
  const size_t half = x_.size() / 2;
  std::copy_n(x_.begin(), half, vector.begin());
  compute::scale_add(dev_at(time), std::span(x_).last(half), 1, vector.first(half));
  vector[half] = std::exchange(vector[half - 1], 1);
}

float Drift::mood_at(double time) const {
  const double length = setting_->period.sitting();
  const auto found = std::ranges::find(sittings_, bucket_of(time, length), [&](const Sitting& sitting) {
    return bucket_of(ratings_[sitting.first].time, length);
  });
  return found != sittings_.end() ? found->mood : 0;
}

std::pair<float, float> Drift::slope() const {
  float evidence = 0;
  for (const auto& [first, count, mood] : sittings_)
    evidence += static_cast<float>(count) * firmness_of(count) * devs_[first] * devs_[first];
  return {x_.back(), evidence / (evidence + setting_->slope_penalty)};
}

void Drift::write_passing_parts(std::span<float> parts) const {
  score(std::span(x_).last(x_.size() / 2), parts);
  std::ranges::transform(parts, devs_, parts.begin(), std::multiplies());
  for (const auto& [first, count, mood] : sittings_) {
    for (float& part : parts.subspan(first, count)) part += mood;
  }
}

void Drift::write_firmness(std::span<float> shares) const {
  std::ranges::fill(shares, 1.0F);
  for (const auto& [first, count, mood] : sittings_) std::fill_n(&shares[first], count, firmness_of(count));
}

float Drift::dev_at(double time) const {
  const float gap = std::clamp(setting_->period.place(time), first_place_, last_place_) - mean_place_;
  return std::copysign(std::pow(std::abs(gap), kDevPower), gap);
}

void Drift::score(std::span<const float> half, std::span<float> scores) const {
  compute::dot_rows(item_factors_, rows_, half.data(), scores.data());
  for (float& score : scores) score += half.back();
}

void Drift::predict(std::span<const float> x) {
  score(x.first(x.size() / 2), errors_);
  if (first_place_ == last_place_) return;  // Every dev is 0, as it is for most visitors.
  score(x.last(x.size() / 2), scratch_);
  for (size_t i = 0; i < errors_.size(); ++i) errors_[i] += devs_[i] * scratch_[i];
}

void Drift::take_out_moods() {
  for (auto& [first, count, mood] : sittings_) {
    const std::span<float> errors = std::span(errors_).subspan(first, count);
    mood = std::reduce(errors.begin(), errors.end()) / (static_cast<float>(count) + setting_->sitting_zeros);
    for (float& error : errors) error -= mood;
  }
}

void Drift::add_gradient_of_errors(std::span<float> gradient) {
  const auto add = [&](std::span<const float> slopes, std::span<float> half) {
    compute::add_rows(item_factors_, rows_, slopes.data(), half.data());
    half.back() += std::reduce(slopes.begin(), slopes.end());
  };
  add(errors_, gradient.first(gradient.size() / 2));
  if (first_place_ == last_place_) return;
  std::ranges::transform(errors_, devs_, scratch_.begin(), std::multiplies());
  add(scratch_, gradient.last(gradient.size() / 2));
}

}  // namespace recsys::models
