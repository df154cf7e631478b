#include "arrow/decimal.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace recsys::arrow {
namespace {

/// The integer of a decimal, as a sign and a size.
struct Wide {
  explicit Wide(const Decimal& decimal)
      : is_negative((decimal.bytes[decimal.width - 1] & 0x80) != 0), used(decimal.width / sizeof(uint32_t)) {
    std::memcpy(limbs.data(), decimal.bytes, decimal.width);
    bool carries = true;
    for (uint32_t& limb : std::span(limbs).first(is_negative ? used : 0)) {
      limb = ~limb + (carries ? 1 : 0);
      carries = carries && limb == 0;
    }
    trim();
  }

  void trim() {
    while (used > 0 && limbs[used - 1] == 0) --used;
  }

  /// Divides by ten, and returns the remainder.
  char pop_digit() {
    uint64_t rest = 0;
    for (size_t i = used; i-- > 0;) {
      rest = rest << 32 | limbs[i];
      limbs[i] = static_cast<uint32_t>(rest / 10);
      rest %= 10;
    }
    trim();
    return static_cast<char>(rest);
  }

  /// Writes it, using it up, so that it ends at `end`. Returns its start.
  char* write_before(char* end) {
    do {
      *--end = static_cast<char>('0' + pop_digit());
    } while (used > 0);
    if (is_negative) *--end = '-';
    return end;
  }

  static constexpr size_t kLongestText = 78;

  bool is_negative;
  size_t used;
  std::array<uint32_t, 8> limbs{};
};

constexpr auto kExactPowersOfTen = [] {
  std::array<double, 23> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

}  // namespace

double Decimal::to_double() const {
  Wide wide(*this);
  const uint64_t low = uint64_t{wide.limbs[1]} << 32 | wide.limbs[0];
  if (wide.used <= 2 && low >> 53 == 0 && places >= 0 && places < std::ssize(kExactPowersOfTen)) {
    // Both numbers are exact, so their quotient is rounded only once.
    const double size = static_cast<double>(low) / kExactPowersOfTen[places];
    return wide.is_negative ? -size : size;
  }
  std::array<char, Wide::kLongestText + std::string_view("e-76").size()> text;
  char* const exponent = &text[Wide::kLongestText];
  *exponent = 'e';
  double number = 0;
  std::from_chars(wide.write_before(exponent), std::to_chars(exponent + 1, text.end(), -places).ptr, number);
  return number;
}

bool Decimal::append_whole(std::string& out) const {
  Wide wide(*this);
  const int zeros = wide.used > 0 ? std::max(-places, 0) : 0;
  for (int place = 0; place < places; ++place) {
    if (wide.pop_digit() != 0) return false;
  }
  std::array<char, Wide::kLongestText> text;
  out.append(wide.write_before(text.end()), text.end()).append(zeros, '0');
  return true;
}

}  // namespace recsys::arrow
