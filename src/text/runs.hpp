#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "text/vocabulary.hpp"

/// Runs of words that someone wrote, in a Bloom filter, which also claims a few in a hundred of all other runs.
///
/// Only every second run is kept, so following a text through the filter would take a guess of two words at a time, and
/// the false claims swamp the true one. A text that avoids the filter still shares no run of kRunWords + 1 words.
namespace recsys::text {

inline constexpr size_t kRunWords = 9;

/// The last words of a text. Marks do not count, so a run may span sentences.
class Run {
 public:
  Run then(uint32_t word) const;

  /// Whether it is kRunWords long, and in `filter`.
  bool is_in(std::span<const uint32_t> filter) const;

  /// Does nothing unless it is kRunWords long. `filter` is not empty.
  void add_to(std::span<uint32_t> filter) const;

 private:
  /// A cell of the filter, and the bits of it that stand for this.
  std::pair<size_t, uint32_t> place_in(size_t cells) const;

  std::array<uint32_t, kRunWords> words_{};  ///< The latest is last. A run begins after an unknown word.
};

/// An empty filter for texts of so many words in all.
std::vector<uint32_t> run_filter(size_t words);

void add_runs(std::span<const uint32_t> text, const Vocabulary& vocabulary, std::span<uint32_t> filter);

}  // namespace recsys::text
