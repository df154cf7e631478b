#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "text/words.hpp"

namespace recsys::text {

/// What follows so many bytes of a review is not read.
inline constexpr size_t kMostReviewBytes = 65536;

/// Calls `visit(tokens, stop)` for each sentence of a review that has a word. The tokens are words and the pauses
/// between them; the stop is the mark that ended it, or empty. HTML tags are dropped, and character references decoded.
void for_each_sentence(std::string_view review, FunctionRef<void(std::span<const Token>, std::string_view)> visit);

/// Sentences of numbered words, end to end.
struct Sentences {
  size_t size() const { return starts.size() - 1; }
  std::span<const uint32_t> operator[](size_t i) const { return words_of(i, i + 1); }
  /// Of the sentences from `first` to before `end`.
  std::span<const uint32_t> words_of(size_t first, size_t end) const {
    return {words.data() + starts[first], words.data() + starts[end]};
  }

  /// A sentence with no words is not kept.
  void end_sentence() {
    if (words.size() > starts.back()) starts.push_back(words.size());
  }

  std::vector<uint32_t> words;
  std::vector<uint32_t> starts{0};
};

}  // namespace recsys::text
