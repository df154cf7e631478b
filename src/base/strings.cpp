#include "base/strings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/error.hpp"

namespace recsys {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= to.size(); ++j) {
      const size_t replace = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

uint64_t hash_bytes(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

void check_text(std::string_view text, std::string_view key, recsys_status status, size_t limit) {
  if (text.size() > limit) fail(RECSYS_TOO_LARGE, key, "{} is longer than the limit of {} bytes", key, limit);
  if (const auto* bad = utf8::find_invalid(text.begin(), text.end()); bad != text.end()) {
    fail(status, key, "{} is not valid UTF-8 (byte 0x{:02X} at offset {})", key, static_cast<uint8_t>(*bad),
         bad - text.begin());
  }
}

void check_id(std::string_view id, std::string_view key, recsys_status status) {
  if (id.empty()) fail(status, key, "{} is an empty string", key);
  if (id.find('\0') != std::string_view::npos) fail(status, key, "{} holds a NUL character", key);
  check_text(id, key, status, RECSYS_MAX_ID_BYTES);
}

std::string suggest(std::string_view unknown, std::span<const std::string_view> known) {
  if (known.empty()) return "there are none";
  const auto distance = [&](std::string_view name) { return edit_distance(unknown.substr(0, 64), name); };
  const std::string_view nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= std::max<size_t>(2, nearest.size() / 3)) return fmt::format("did you mean \"{}\"?", nearest);
  return fmt::format("the choices are {}", fmt::join(known, ", "));
}

std::string_view pop_string(std::string_view& list) {
  const size_t end = list.find('\0');
  if (end == std::string_view::npos) fail(RECSYS_CORRUPT, "", "the file is damaged: a list of strings ends early");
  const std::string_view first = list.substr(0, end);
  list.remove_prefix(end + 1);
  return first;
}

}  // namespace recsys
