#pragma once

#include <string_view>
#include <vector>

#include "compute/workers.hpp"
#include "text/vocabulary.hpp"

namespace recsys::text {

struct Review {
  std::string_view text;
  uint32_t author;
  uint32_t subject;
};

/// Of all that is read of them.
size_t bytes_of(std::span<const Review> reviews);

/// Which words a vocabulary takes. It never takes one that only a single author wrote.
struct Admission {
  /// A `least_count` that suits so much text.
  static size_t usual_count(std::span<const Review> reviews);

  size_t least_count;
  size_t most_words;  ///< The commonest.
};

/// Reviews as sentences of numbered words, in a vocabulary that comes from them alone. The commonest words lead it.
struct Corpus {
  /// An author's reviews lie together, and at most one is of each subject. The result does not depend on the threads.
  static Corpus read(std::vector<Review> reviews, const Admission& admission, compute::Workers& workers);

  std::span<const uint32_t> words_of(size_t review) const {
    return sentences.words_of(first_sentences[review], first_sentences[review + 1]);
  }

  /// Calls `visit(subject, reviews)` for each subject that has any, in rising order.
  void for_each_subject(FunctionRef<void(uint32_t, std::span<const uint32_t>)> visit) const;

  std::vector<Review> reviews;
  Vocabulary vocabulary;
  Sentences sentences;
  std::vector<uint32_t> first_sentences;  ///< Of each review, and then the number of sentences.
};

}  // namespace recsys::text
