#include "compute/dispatch.hpp"
// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/topic_draws.cpp"
#include <hwy/foreach_target.h>

#include <array>
#include <cmath>
#include <numeric>

#include "compute/bounded_exp-inl.hpp"
#include "compute/topic_draws.hpp"

HWY_BEFORE_NAMESPACE();
namespace recsys::compute::HWY_NAMESPACE {

using Floats = hn::CappedTag<float, kLanes>;
using Vector = hn::Vec<Floats>;
constexpr Floats kFloats;
constexpr hn::RebindToSigned<Floats> kCounts;
using Counts = hn::Vec<decltype(kCounts)>;
constexpr size_t kWidth = hn::MaxLanes(kFloats);

HWY_INLINE Vector plus_prior(const int32_t* counts, float prior) {
  return hn::Add(hn::ConvertTo(kFloats, hn::LoadU(kCounts, counts)), hn::Set(kFloats, prior));
}

/// counts[topic] += change, for a topic in each lane. Whole rows are written, so that no address depends on a draw, and
/// no load has to wait for a store of a single count.
HWY_INLINE void bump(int32_t* counts, size_t topics, Counts topic, int32_t change) {
  for (size_t k = 0; k < topics; k += kWidth) {
    const auto is_topic = hn::Eq(hn::Add(hn::Iota(kCounts, 0), hn::Set(kCounts, k)), topic);
    const Counts before = hn::LoadU(kCounts, counts + k);
    hn::StoreU(hn::IfThenElse(is_topic, hn::Add(before, hn::Set(kCounts, change)), before), kCounts, counts + k);
  }
}

/// Each lane moves up, and zeros come in.
HWY_INLINE Vector shifted(Vector lanes, int places) {
  const Counts sources = hn::Iota(kCounts, -places);
  const Vector moved = hn::TableLookupLanes(lanes, hn::IndicesFromVec(kFloats, hn::Max(sources, hn::Zero(kCounts))));
  return hn::IfThenZeroElse(hn::RebindMask(kFloats, hn::Lt(sources, hn::Zero(kCounts))), moved);
}

/// Each lane plus all those before it. Every draw waits for the one before, so this takes few rounds, not few steps.
HWY_INLINE Vector running_sums(Vector terms) {
  const auto round = [](Vector sums, int step) HWY_ATTR {
    return hn::Add(hn::Add(sums, shifted(sums, step)), hn::Add(shifted(sums, 2 * step), shifted(sums, 3 * step)));
  };
  return kWidth > 4 ? round(round(terms, 1), 4) : round(terms, 1);
}

HWY_INLINE Vector last_lane(Vector lanes) {
  return hn::TableLookupLanes(lanes, hn::IndicesFromVec(kFloats, hn::Set(kCounts, kWidth - 1)));
}

HWY_INLINE auto is_topic(const TopicDraws& draws, size_t k) {
  return hn::RebindMask(kFloats, hn::Lt(hn::Iota(kCounts, 0), hn::Set(kCounts, draws.topics - k)));
}

/// The chance that each of the topics from `k` on gives `word`, which follows `place` words, `repeats` of them the
/// same.
HWY_INLINE Vector chance_of_word(const TopicDraws& draws, size_t k, uint32_t word, float place, float repeats) {
  return hn::Div(plus_prior(&draws.of_words[word][k], kWordPrior + repeats),
                 plus_prior(draws.of_all_words + k, kWordPrior * static_cast<float>(draws.vocabulary) + place));
}

/// The chance that each topic gives all of `words`, but for a common factor.
HWY_INLINE void chances_of_words(const TopicDraws& draws, std::span<const uint32_t> words, float* chances) {
  constexpr size_t kSafeFactors = 3;  // No product of so many chances underflows.
  Vector top = hn::Set(kFloats, -INFINITY);
  for (size_t k = 0; k < draws.topics; k += kWidth) {
    Vector sum = hn::Zero(kFloats);
    float repeats = 0;
    for (size_t first = 0; first < words.size(); first += kSafeFactors) {
      Vector product = hn::Set(kFloats, 1);
      for (size_t i = first; i < std::min(words.size(), first + kSafeFactors); ++i) {
        repeats = i > 0 && words[i] == words[i - 1] ? repeats + 1 : 0;
        product = hn::Mul(product, chance_of_word(draws, k, words[i], static_cast<float>(i), repeats));
      }
      sum = hn::Add(sum, hn::Log(kFloats, product));
    }
    hn::Store(sum, kFloats, chances + k);
    top = hn::IfThenElse(is_topic(draws, k), hn::Max(top, sum), top);
  }
  top = hn::MaxOfLanes(kFloats, top);
  for (size_t k = 0; k < draws.topics; k += kWidth) {
    hn::Store(bounded_exp(kFloats, hn::Sub(hn::Load(kFloats, chances + k), top)), kFloats, chances + k);
  }
}

void draw_topics_kernel(TopicDraws draws, Random& source) {
  Random random = source;
  const float all_priors = kMixturePrior * static_cast<float>(draws.topics);
  int32_t by_author = std::reduce(draws.of_author, draws.of_author + draws.topics);
  int32_t by_subject = std::reduce(draws.of_subject, draws.of_subject + draws.topics);
  alignas(64) std::array<float, kMostTopics> weights;
  alignas(64) std::array<float, kMostTopics> sides;  // Negative where a topic, if drawn, is the subject's.

  for (size_t unit = 0; unit < draws.origins.size(); ++unit) {
    const std::span words(draws.words + draws.starts[unit], draws.words + draws.starts[unit + 1]);
    const auto count = [&](Origin origin, int32_t change) HWY_ATTR {
      const Counts topic = hn::Set(kCounts, origin.topic);
      for (const uint32_t word : words) bump(draws.of_words[word].data(), draws.topics, topic, change);
      bump(draws.of_all_words, draws.topics, topic, change * static_cast<int32_t>(words.size()));
      // The side cannot be predicted, so nothing branches on it.
      const int32_t of_subject = change * static_cast<int32_t>(origin.is_subjects);
      bump(draws.of_author, draws.topics, topic, change - of_subject);
      bump(draws.of_subject, draws.topics, topic, of_subject);
      by_author += change - of_subject;
      by_subject += of_subject;
    };
    count(draws.origins[unit], -1);

    // Each side's chance over the total of its mixture, both times the product of those totals.
    const float author_scale = (by_author + kSwitchPrior) * (by_subject + all_priors);
    const float subject_scale = (draws.author_units - 1 - by_author + kSwitchPrior) * (by_author + all_priors);
    if (words.size() > 1) chances_of_words(draws, words, weights.data());
    const Vector side_point = hn::Set(kFloats, random.uniform());
    Vector total = hn::Zero(kFloats);
    for (size_t k = 0; k < draws.topics; k += kWidth) {
      const Vector of_subject =
          hn::Mul(hn::Set(kFloats, subject_scale), plus_prior(draws.of_subject + k, kMixturePrior));
      const Vector prior =
          hn::MulAdd(hn::Set(kFloats, author_scale), plus_prior(draws.of_author + k, kMixturePrior), of_subject);
      hn::Store(hn::MulSub(side_point, prior, of_subject), kFloats, &sides[k]);
      const Vector chance =
          words.size() > 1 ? hn::Load(kFloats, &weights[k]) : chance_of_word(draws, k, words[0], 0, 0);
      const Vector sums = running_sums(hn::Mul(prior, hn::IfThenElseZero(is_topic(draws, k), chance)));
      hn::Store(hn::Add(total, sums), kFloats, &weights[k]);
      total = hn::Add(total, last_lane(sums));
    }

    const Vector point = hn::Mul(total, hn::Set(kFloats, random.uniform()));
    size_t topic = 0;
    for (size_t k = 0; k < draws.topics; k += kWidth) {
      topic += hn::CountTrue(kFloats, hn::Lt(hn::Load(kFloats, &weights[k]), point));
    }
    topic = std::min(topic, draws.topics - 1);
    count(draws.origins[unit] = {static_cast<uint8_t>(topic), std::signbit(sides[topic])}, 1);
  }
  source = random;
}

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recsys::compute {

HWY_EXPORT(draw_topics_kernel);

void draw_topics(const TopicDraws& draws, Random& random) { RECSYS_DISPATCH(draw_topics_kernel)(draws, random); }

}  // namespace recsys::compute
#endif
