#include "text/words.hpp"

#include <unicode/brkiter.h>
#include <unicode/normalizer2.h>

#include <memory>
#include <string>

#include "base/error.hpp"
#include "base/per_thread.hpp"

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
    UErrorCode status = U_ZERO_ERROR;
    folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
    breaks.reset(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
    check(status);
  }

  const icu::Normalizer2* folding;
  std::unique_ptr<icu::BreakIterator> breaks;
  icu::UnicodeString folded;
  std::string word;
};

}  // namespace

void for_each_word(std::string_view text, FunctionRef<bool(std::string_view)> visit) {
  auto& [folding, breaks, folded, word] = per_thread<WordBreaker>();
  UErrorCode status = U_ZERO_ERROR;
  folding->normalize(icu::UnicodeString::fromUTF8(text), folded, status);
  check(status);
  breaks->setText(folded);
  for (int32_t start = 0, end = 0; (end = breaks->next()) != icu::BreakIterator::DONE; start = end) {
    if (breaks->getRuleStatus() < UBRK_WORD_NONE_LIMIT) continue;
    word.clear();
    if (!visit(folded.tempSubStringBetween(start, end).toUTF8String(word))) return;
  }
}

}  // namespace recsys::text
