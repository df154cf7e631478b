#pragma once

#include <vector>

#include "text/corpus.hpp"

namespace recsys::text {

/// What a corpus says of each entry of its vocabulary, with no list of words and so in any language.
///
/// A word is about its subject if the reviews of one subject share it more often than chance would have them. The words
/// for which that is clearest are mostly nouns, so their neighbours show where nouns stand: after "the", or before
/// "が". A word's score adds the two kinds of evidence.
struct Keywords {
  explicit Keywords(const Corpus& corpus);

  std::vector<bool> is_stop;     ///< It says nothing of a subject, as "the", "great" and every mark.
  std::vector<bool> is_feature;  ///< It names a subject or a side of one, as "strings" and "price".
};

}  // namespace recsys::text
