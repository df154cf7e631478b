#pragma once

#include <tsl/robin_map.h>

#include <string>
#include <string_view>
#include <vector>

#include "text/sentences.hpp"

namespace recsys::text {

/// Numbered words and pauses, and the way that each is usually written.
class Vocabulary {
 public:
  static constexpr uint32_t kUnknown = 0;
  static constexpr uint32_t kEnd = 1;  ///< Of a sentence.

  /// How an entry is written. These are part of the file format.
  enum Style : char { kSpaced = 'w', kJoined = 'j', kMark = 'm' };

  /// `packed` is a list of NUL-terminated strings, one for each entry from kEnd on: its style, and then its spelling.
  explicit Vocabulary(std::string_view packed);
  std::string packed() const;

  size_t size() const { return entries_.size(); }
  bool is_word(uint32_t entry) const { return entries_[entry].style != kMark; }
  const std::string& spelling(uint32_t entry) const { return entries_[entry].spelling; }

  /// Appends the sentences of a review, without their kEnd.
  void encode(std::string_view review, Sentences& sentences) const;

  /// For each entry, whether it is one of the words of `list`, which are set apart by spaces or commas.
  std::vector<bool> among(std::string_view list) const;

  /// The text of sentences that each end in kEnd.
  std::string write(std::span<const uint32_t> entries) const;

  /// The number of a folded word, or kUnknown.
  uint32_t find(const std::string& word) const;

 private:
  struct Entry {
    Style style;
    std::string spelling;
  };

  std::vector<Entry> entries_{{kMark, ""}};
  tsl::robin_map<std::string, uint32_t> numbers_;
};

}  // namespace recsys::text
