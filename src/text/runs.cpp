#include "text/runs.hpp"

#include <algorithm>

#include "base/strings.hpp"

namespace recsys::text {

Run Run::then(uint32_t word) const {
  Run next;
  if (word == Vocabulary::kUnknown) return next;
  *std::ranges::copy(std::span(words_).subspan(1), next.words_.begin()).out = word;
  return next;
}

std::pair<size_t, uint32_t> Run::place_in(size_t cells) const {
  const uint64_t hash = hash_bytes({reinterpret_cast<const char*>(words_.data()), sizeof words_});
  return {(hash >> 32) * cells >> 32, 1U << (hash & 31) | 1U << (hash >> 5 & 31) | 1U << (hash >> 10 & 31)};
}

bool Run::is_in(std::span<const uint32_t> filter) const {
  if (words_.front() == Vocabulary::kUnknown || filter.empty()) return false;
  const auto [cell, bits] = place_in(filter.size());
  return (filter[cell] & bits) == bits;
}

void Run::add_to(std::span<uint32_t> filter) const {
  if (words_.front() == Vocabulary::kUnknown) return;
  const auto [cell, bits] = place_in(filter.size());
  filter[cell] |= bits;
}

std::vector<uint32_t> run_filter(size_t words) {
  constexpr size_t kWordsInCell = 8;
  return std::vector<uint32_t>(words / kWordsInCell + 1);
}

void add_runs(std::span<const uint32_t> text, const Vocabulary& vocabulary, std::span<uint32_t> filter) {
  Run run;
  size_t count = 0;
  for (const uint32_t word : text) {
    if (word != Vocabulary::kUnknown && !vocabulary.is_word(word)) continue;
    run = run.then(word);
    if (++count % 2 == 0) run.add_to(filter);
  }
}

}  // namespace recsys::text
