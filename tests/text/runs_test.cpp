#include "text/runs.hpp"

#include <doctest/doctest.h>

#include "base/random.hpp"
#include "base/strings.hpp"

namespace recsys::text {

TEST_SUITE("text") {
  TEST_CASE("the filter of runs catches every long quotation, and claims a few other runs too") {
    constexpr uint32_t kComma = Vocabulary::kEnd + 1;
    constexpr uint32_t kWords = 50;
    std::string packed;
    for (const char* mark : {"m.", "m,"}) push_string(packed, mark);
    for (uint32_t word = 0; word < kWords; ++word) push_string(packed, "w" + std::to_string(word));
    Random random(1);
    const auto any_word = [&] { return kComma + 1 + random.below(kWords); };
    std::vector<uint32_t> words(4000);
    std::vector<uint32_t> text;
    for (uint32_t& word : words) {
      text.push_back(word = any_word());
      if (random.below(5) == 0) text.push_back(kComma);
    }
    std::vector<uint32_t> filter = run_filter(words.size());
    add_runs(text, Vocabulary(packed), filter);

    size_t missed = 0;
    size_t claimed = 0;
    Run quoted;
    Run fresh;
    for (size_t i = 0; i < words.size(); ++i) {
      const bool was_caught = quoted.is_in(filter);
      quoted = quoted.then(words[i]);
      missed += i >= kRunWords && !was_caught && !quoted.is_in(filter) ? 1 : 0;
      fresh = fresh.then(any_word());
      claimed += fresh.is_in(filter) ? 1 : 0;
    }
    CHECK(missed == 0);
    CHECK((claimed > words.size() / 100 && claimed < words.size() / 16));
  }
}

}  // namespace recsys::text
