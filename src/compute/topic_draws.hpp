#pragma once

#include <cstdint>
#include <span>

#include "base/random.hpp"
#include "compute/memory.hpp"

/// The SIMD kernel of a collapsed Gibbs sampler for the topics of reviews. text/topics.hpp gives the model.
namespace recsys::compute {

inline constexpr size_t kMostTopics = 256;
inline constexpr float kMixturePrior = 0.1F;  ///< Of each topic, for an author or a subject.
inline constexpr float kWordPrior = 0.01F;    ///< Of each word, in a topic.
inline constexpr float kSwitchPrior = 1;      ///< Of either side of an author's switch.

/// Where a unit of text came from.
struct Origin {
  bool operator==(const Origin&) const = default;

  uint8_t topic;
  bool is_subjects;  ///< The subject's mixture gave the topic, and not the author's.
};

/// One review, and the counts that hold it. A row of counts has a column for each topic, and fills whole registers.
struct TopicDraws {
  size_t topics;
  size_t vocabulary;
  View<int32_t> of_words;
  int32_t* of_all_words;
  int32_t* of_author;    ///< Units that the author's mixture gave.
  int32_t* of_subject;   ///< Units that the subject's gave.
  int32_t author_units;  ///< All that the author wrote.

  const uint32_t* words;   ///< Within a unit, equal words lie together.
  const uint32_t* starts;  ///< In `words`: of each unit, and then the end of the last.
  std::span<Origin> origins;
};

/// Draws each unit's origin in turn given all the others, and keeps the counts up to date.
void draw_topics(const TopicDraws& draws, Random& random);

}  // namespace recsys::compute
