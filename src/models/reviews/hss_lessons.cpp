#include "models/reviews/hss_lessons.hpp"

#include <algorithm>

namespace recsys::models {
namespace {

constexpr size_t kMostSentences = 5;

}  // namespace

void Lessons::add(const text::Sentences& sentences, size_t first, size_t end) {
  for (size_t s = first; s < end && sentences_.size() - first_sentences_.back() < kMostSentences; ++s) {
    const std::span<const uint32_t> words = sentences[s];
    const auto named = std::ranges::count_if(words, [&](uint32_t word) { return features_.is_feature(word); });
    if (words.size() > kMostWords || (denoises_ && named == 0)) continue;
    sentences_.words.insert(sentences_.words.end(), words.begin(), words.end());
    sentences_.words.push_back(text::Vocabulary::kEnd);
    sentences_.end_sentence();
    weights_.push_back(denoises_ ? static_cast<float>(named) / words.size() : 1);
  }
  first_sentences_.push_back(sentences_.size());
}

void Lessons::level_weights() {
  double total = 0;
  for (size_t s = 0; s < weights_.size(); ++s) total += weights_[s] * sentences_[s].size();
  for (float& weight : weights_) weight *= static_cast<float>(sentences_.words.size() / total);
}

std::span<const HssLesson> Lessons::of(nn::Tape& tape, std::span<const PairRating> ratings,
                                       std::span<const uint32_t> examples) const {
  const std::span<HssLesson> lessons = tape.array<HssLesson>(examples.size());
  size_t count = 0;
  for (size_t length = kMostSentences; length > 0; --length) {
    for (const uint32_t example : examples) {
      const uint32_t first = first_sentences_[example];
      if (first_sentences_[example + 1] - first != length) continue;
      lessons[count++] = {ratings[example].visitor, ratings[example].item, sentences_.words.data(),
                          std::span(sentences_.starts).subspan(first, length + 1), &weights_[first]};
    }
  }
  return lessons.first(count);
}

}  // namespace recsys::models
