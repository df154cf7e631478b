#include "text/vocabulary.hpp"

#include "base/error.hpp"
#include "base/strings.hpp"

namespace recsys::text {

Vocabulary::Vocabulary(std::string_view packed) {
  std::string word;
  do {
    const std::string_view entry = pop_string(packed);
    if (entry.size() < 2) fail(RECSYS_CORRUPT, "", "a model's vocabulary is damaged");
    check_text(entry.substr(1), "a model's vocabulary", RECSYS_CORRUPT);
    fold(entry.substr(1), word);
    numbers_.emplace(word, entries_.size());
    entries_.push_back({static_cast<Style>(entry.front()), std::string(entry.substr(1))});
  } while (!packed.empty());
}

std::string Vocabulary::packed() const {
  std::string all;
  for (const Entry& entry : std::span(entries_).subspan(kEnd)) {
    all += static_cast<char>(entry.style);
    push_string(all, entry.spelling);
  }
  return all;
}

uint32_t Vocabulary::find(const std::string& word) const {
  const auto found = numbers_.find(word);
  return found == numbers_.end() ? kUnknown : found->second;
}

void Vocabulary::encode(std::string_view review, Sentences& sentences) const {
  std::string word;
  for_each_sentence(review, [&](std::span<const Token> tokens, std::string_view /*stop*/) {
    for (const Token& token : tokens) {
      fold(token.spelling, word);
      sentences.words.push_back(find(word));
    }
    sentences.end_sentence();
  });
}

std::vector<bool> Vocabulary::among(std::string_view list) const {
  std::vector<bool> is_listed(size());
  for_each_word(list, [&](std::string_view word) {
    is_listed[find(std::string(word))] = true;
    return true;
  });
  is_listed[kUnknown] = false;
  return is_listed;
}

std::string Vocabulary::write(std::span<const uint32_t> entries) const {
  std::string text;
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto& [style, spelling] = entries_[entries[i]];
    if (i > 0 && style == kSpaced) text += ' ';
    if (i == 0 || entries[i - 1] == kEnd) {
      append_capitalised(spelling, text);
    } else {
      text += spelling;
    }
  }
  return text;
}

}  // namespace recsys::text
