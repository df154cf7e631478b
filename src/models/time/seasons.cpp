#include "models/time/seasons.hpp"

#include <numbers>

namespace recsys::models {

Wave time_of_year(double time) {
  const auto angle = static_cast<float>(2 * std::numbers::pi * std::fmod(time / kYear, 1));
  return {std::sin(angle), std::cos(angle)};
}

Wave fit_wave(std::span<const Rating> values) {
  constexpr double kRidge = 2;
  // Noise alone explains so many of its variances about once in 400 times.
  constexpr double kChance = 12;
  if (values.empty() || !has_seasons({values.front().time, values.back().time})) return {};
  double sines = kRidge;
  double cosines = kRidge;
  double both = 0;
  double on_sine = 0;
  double on_cosine = 0;
  double squares = 0;
  for (const Rating& one : values) {
    const auto [sine, cosine] = time_of_year(one.time);
    sines += sine * sine;
    cosines += cosine * cosine;
    both += sine * cosine;
    on_sine += sine * one.value;
    on_cosine += cosine * one.value;
    squares += one.value * one.value;
  }
  const double determinant = sines * cosines - both * both;
  const double a = (cosines * on_sine - both * on_cosine) / determinant;
  const double b = (sines * on_cosine - both * on_sine) / determinant;
  const double explained = a * on_sine + b * on_cosine;
  const double by_chance = kChance * (squares - explained) / std::max(1.0, static_cast<double>(values.size()) - 2);
  if (explained <= by_chance) return {};
  const double kept = 1 - by_chance / explained;
  return {static_cast<float>(kept * a), static_cast<float>(kept * b)};
}

}  // namespace recsys::models
