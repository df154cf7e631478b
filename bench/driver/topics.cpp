// The topic sampler has no call of its own in the ABI. This also hands the peers our words, so that all read the same.

#include "text/topics.hpp"

#include <iostream>

#include "driver.hpp"
#include "text/keywords.hpp"

namespace recsys::bench {
namespace {

Json sentences_of(const std::string& review, const text::Vocabulary& vocabulary) {
  text::Sentences sentences;
  vocabulary.encode(review, sentences);
  Json all = Json::array();
  for (size_t i = 0; i < sentences.size(); ++i) all.push_back(sentences[i]);
  return all;
}

}  // namespace

/// Standard input is {"train": [[author, subject, text], ...], "test": the same}, with the training reviews by author.
Json topics(const Json& arguments) {
  const Json input = Json::parse(std::cin);
  std::vector<text::Review> reviews;
  text::TopicShape shape{arguments.at("topics"), text::Unit::kWord, 0, 0};
  for (const Json& row : input.at("train")) {
    const text::Review& review =
        reviews.emplace_back(text::Review{row[2].get_ref<const std::string&>(), row[0], row[1]});
    shape.authors = std::max<size_t>(shape.authors, review.author + 1);
    shape.subjects = std::max<size_t>(shape.subjects, review.subject + 1);
  }
  compute::Workers workers(arguments.at("threads"));
  const text::Corpus corpus = text::Corpus::read(reviews, {text::Admission::usual_count(reviews), SIZE_MAX}, workers);
  const text::Keywords keywords(corpus);

  compute::Matrix<float> log_chances;
  const size_t sweeps = arguments.at("sweeps");
  const double seconds = best_seconds([&] {
    text::TopicSampler sampler(corpus, keywords.is_stop, shape, Random(0), workers);
    for (size_t i = 0; i < sweeps; ++i) sampler.sweep();
    log_chances = sampler.log_chances();
  });

  Json figures{{"seconds", seconds / sweeps}, {"is_stop", keywords.is_stop}, {"is_feature", keywords.is_feature}};
  for (size_t word = 0; word < log_chances.rows(); ++word) {
    figures["log_chances"].push_back(log_chances[word].first(shape.topics));
  }
  for (const char* side : {"train", "test"}) {
    for (const Json& row : input.at(side))
      figures[side].push_back({row[0], row[1], sentences_of(row[2], corpus.vocabulary)});
  }
  return figures;
}

}  // namespace recsys::bench
