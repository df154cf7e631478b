#include "text/corpus.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/error.hpp"
#include "base/strings.hpp"

namespace recsys::text {
namespace {

/// Two more styles, for what is only counted. A sentence's first word says little of how that word is usually written.
constexpr char kLeading = 'l';
constexpr char kStop = 's';

struct Usage {
  void add(const Usage& more) {
    is_shared = is_shared || more.is_shared || (count > 0 && author != more.author);
    author = more.author;
    count += more.count;
  }

  size_t count = 0;
  uint32_t author = 0;
  bool is_shared = false;  ///< It has more than that one author.
};

/// Strings, numbered in order of first use.
struct Lexicon {
  uint32_t add(const std::string& string, const Usage& usage) {
    const auto [found, is_new] = numbers.try_emplace(string, entries.size());
    if (is_new) entries.emplace_back(string, Usage());
    entries[found->second].second.add(usage);
    return found->second;
  }

  tsl::robin_map<std::string, uint32_t> numbers;
  std::vector<std::pair<std::string, Usage>> entries;
};

/// A run of reviews, in a lexicon of its own whose strings are a style and a spelling.
struct Part {
  void read(const Review& review) {
    std::string styled;
    const auto add = [&](char style, std::string_view spelling) {
      return spellings.add(styled.assign(1, style).append(spelling), {1, review.author});
    };
    for_each_sentence(review.text, [&](std::span<const Token> tokens, std::string_view stop) {
      for (const Token& token : tokens) {
        const char spacing = token.is_joined ? Vocabulary::kJoined : Vocabulary::kSpaced;
        const char style = token.kind != Token::Kind::kWord ? char{Vocabulary::kMark}
                           : &token == tokens.data()        ? kLeading
                                                            : spacing;
        sentences.words.push_back(add(style, token.spelling));
      }
      sentences.end_sentence();
      if (!stop.empty()) add(kStop, stop);
    });
    sentence_ends.push_back(sentences.size());
  }

  Lexicon spellings;
  Sentences sentences;
  std::vector<uint32_t> sentence_ends;  ///< Of each review.
};

Vocabulary choose_vocabulary(std::span<const Part> parts, const Admission& admission) {
  Lexicon spellings;
  for (const Part& part : parts) {
    for (const auto& [styled, usage] : part.spellings.entries) spellings.add(styled, usage);
  }
  // The most telling spellings come first, so each word is met first in the one that it keeps.
  std::ranges::sort(spellings.entries, std::greater(), [](const auto& entry) {
    const auto& [styled, usage] = entry;
    return std::tuple(usage.is_shared, styled.front() != kLeading, usage.count, std::string_view(styled));
  });
  Lexicon words;
  std::vector<std::string_view> usual_spellings;
  std::string_view stop;
  std::string word;
  for (const auto& [styled, usage] : spellings.entries) {
    if (styled.front() == kStop) {
      if (stop.empty()) stop = std::string_view(styled).substr(1);
      continue;
    }
    fold(std::string_view(styled).substr(1), word);
    if (words.add(word, usage) == usual_spellings.size()) usual_spellings.emplace_back(styled);
  }

  std::vector<uint32_t> admitted;
  for (uint32_t i = 0; i < words.entries.size(); ++i) {
    const auto& [folded, usage] = words.entries[i];
    if (usage.is_shared && usage.count >= admission.least_count && !folded.empty()) admitted.push_back(i);
  }
  std::ranges::stable_sort(admitted, std::greater(), [&](uint32_t i) { return words.entries[i].second.count; });
  admitted.resize(std::min(admitted.size(), admission.most_words));

  std::string packed(1, Vocabulary::kMark);
  push_string(packed, stop.empty() ? "." : stop);
  for (const uint32_t i : admitted) {
    const std::string_view styled = usual_spellings[i];
    packed += styled.front() == kLeading ? char{Vocabulary::kSpaced} : styled.front();
    push_string(packed, styled.substr(1));
  }
  return Vocabulary(packed);
}

void append(const Part& part, Corpus& corpus) {
  std::vector<uint32_t> numbers;
  std::string word;
  for (const auto& [styled, usage] : part.spellings.entries) {
    fold(std::string_view(styled).substr(1), word);
    numbers.push_back(corpus.vocabulary.find(word));
  }
  Sentences& all = corpus.sentences;
  if (all.words.size() + part.sentences.words.size() > INT32_MAX) {
    fail(RECSYS_TOO_LARGE, "text", "the reviews have more than {} words in all", INT32_MAX);
  }
  for (const uint32_t end : part.sentence_ends) corpus.first_sentences.push_back(all.size() + end);
  for (size_t i = 0; i < part.sentences.size(); ++i) {
    for (const uint32_t spelling : part.sentences[i]) all.words.push_back(numbers[spelling]);
    all.end_sentence();
  }
}

}  // namespace

size_t bytes_of(std::span<const Review> reviews) {
  return std::transform_reduce(reviews.begin(), reviews.end(), size_t{0}, std::plus(),
                               [](const Review& review) { return std::min(review.text.size(), kMostReviewBytes); });
}

size_t Admission::usual_count(std::span<const Review> reviews) {
  return std::clamp<size_t>(bytes_of(reviews) / 200'000, 2, 10);
}

Corpus Corpus::read(std::vector<Review> reviews, const Admission& admission, compute::Workers& workers) {
  std::vector<Part> parts(2 * workers.threads());
  workers.run(parts.size(), [&](size_t i) {
    const auto start = [&](size_t part) { return reviews.size() * part / parts.size(); };
    for (size_t review = start(i); review < start(i + 1); ++review) parts[i].read(reviews[review]);
  });
  Corpus corpus{std::move(reviews), choose_vocabulary(parts, admission), {}, {0}};
  for (Part& part : parts) append(std::exchange(part, {}), corpus);
  return corpus;
}

void Corpus::for_each_subject(FunctionRef<void(uint32_t, std::span<const uint32_t>)> visit) const {
  const auto subject_of = [&](uint32_t review) { return reviews[review].subject; };
  std::vector<uint32_t> order(reviews.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, subject_of);
  for (auto first = order.begin(); first != order.end();) {
    const auto end = std::ranges::upper_bound(first, order.end(), subject_of(*first), {}, subject_of);
    visit(subject_of(*first), {first, end});
    first = end;
  }
}

}  // namespace recsys::text
