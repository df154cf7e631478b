#pragma once

#include <array>

#include "models/time/timeline.hpp"

namespace recsys::models {

inline constexpr double kYear = 365.2425 * kSecondsPerDay;

/// A sine and a cosine of the time of year, or their amplitudes in a yearly wave.
using Wave = std::array<float, 2>;

/// Whether the period is long enough to tell a season from a trend.
inline bool has_seasons(Period period) { return period.length() > 1.5 * kYear; }

Wave time_of_year(double time);

inline float height_of(std::span<const float> amplitudes, Wave time) {
  return amplitudes[0] * time[0] + amplitudes[1] * time[1];
}

/// The yearly wave in some timed values, oldest first. It is flat unless they span seasons and it stands well out of
/// their noise, since most items have none.
Wave fit_wave(std::span<const Rating> values);

}  // namespace recsys::models
