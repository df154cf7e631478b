#include "text/words.hpp"

#include <unicode/brkiter.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

#include <memory>
#include <optional>

#include "base/error.hpp"
#include "base/per_thread.hpp"
#include "compute/fork.hpp"

namespace recsys::text {
namespace {

void check(UErrorCode status) {
  if (U_SUCCESS(status)) return;
  fail(status == U_MEMORY_ALLOCATION_ERROR ? RECSYS_OUT_OF_MEMORY : RECSYS_INTERNAL, "", "ICU failed: {}",
       u_errorName(status));
}

/// It follows the root locale, so that the host's does not change what a word is.
struct WordBreaker {
  WordBreaker() {
    const compute::ForkDelay delay;
    UErrorCode status = U_ZERO_ERROR;
    breaks.reset(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
    check(status);
  }

  std::unique_ptr<icu::BreakIterator> breaks;
};

/// Takes the first character off text that has one.
UChar32 pop_character(std::string_view& text) {
  UChar32 character = 0;
  int32_t length = 0;
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions)
  U8_NEXT_OR_FFFD(text, length, static_cast<int32_t>(text.size()), character);
  text.remove_prefix(length);
  return character;
}

std::optional<Token> as_mark(std::string_view spelling, bool is_joined) {
  std::string_view rest = spelling;
  const UChar32 first = pop_character(rest);
  if (first == ' ') return std::nullopt;
  if (first == '\n' || first == '\r') return Token{Token::Kind::kStop, {}, is_joined};
  if (u_hasBinaryProperty(first, UCHAR_S_TERM)) return Token{Token::Kind::kStop, spelling, is_joined};
  if (u_hasBinaryProperty(first, UCHAR_TERMINAL_PUNCTUATION)) return Token{Token::Kind::kPause, spelling, is_joined};
  return std::nullopt;
}

}  // namespace

void for_each_token(std::string_view text, FunctionRef<bool(const Token&)> visit) {
  icu::BreakIterator& breaks = *per_thread<WordBreaker>().breaks;
  UErrorCode status = U_ZERO_ERROR;
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size follows
  const icu::LocalUTextPointer source(utext_openUTF8(nullptr, text.data(), std::ssize(text), &status));
  breaks.setText(source.getAlias(), status);
  check(status);
  bool is_joined = false;
  for (int32_t start = 0, end = 0; (end = breaks.next()) != icu::BreakIterator::DONE; start = end) {
    const std::string_view spelling = text.substr(start, end - start);
    const auto token = breaks.getRuleStatus() < UBRK_WORD_NONE_LIMIT ? as_mark(spelling, is_joined)
                                                                     : Token{Token::Kind::kWord, spelling, is_joined};
    is_joined = token.has_value();
    if (token && !visit(*token)) return;
  }
}

void fold(std::string_view spelling, std::string& word) {
  constexpr std::string_view kCurlyApostrophe = "\u2019";
  word.clear();
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* const folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
  check(status);
  for (icu::StringByteSink sink(&word);; word.push_back('\'')) {
    const size_t end = spelling.find(kCurlyApostrophe);
    folding->normalizeUTF8(0, spelling.substr(0, end), sink, nullptr, status);
    if (end == std::string_view::npos) break;
    spelling.remove_prefix(end + kCurlyApostrophe.size());
  }
  check(status);
}

void for_each_word(std::string_view text, FunctionRef<bool(std::string_view)> visit) {
  auto& word = per_thread<std::string, WordBreaker>();
  for_each_token(text, [&](const Token& token) {
    if (token.kind != Token::Kind::kWord) return true;
    fold(token.spelling, word);
    return word.empty() || visit(word);
  });
}

void append_capitalised(std::string_view spelling, std::string& text) {
  if (spelling.empty()) return;
  icu::UnicodeString(u_totitle(pop_character(spelling))).toUTF8String(text);
  text += spelling;
}

}  // namespace recsys::text
