#pragma once

#include <string>

namespace recsys::arrow {

inline constexpr int kMostDecimalPlaces = 76;

/// A little-endian integer of 4, 8, 16 or 32 bytes, divided by ten to the power of `places`.
struct Decimal {
  /// The nearest one.
  double to_double() const;

  /// Appends its digits if it is whole, and says whether it is.
  bool append_whole(std::string& out) const;

  const char* bytes;
  int width;
  int places;
};

}  // namespace recsys::arrow
