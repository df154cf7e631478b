#include "models/ensemble/ranker_options.hpp"

#include "compute/vectors.hpp"
#include "models/ensemble/slate.hpp"

namespace recsys::models {

std::vector<Option> ranker_options(bool as_youtube) {
  std::vector<std::string_view> losses{"softmax", "logistic"};
  std::vector<std::string_view> gains{"strength", "value", "one"};
  if (as_youtube) {
    std::swap(losses[0], losses[1]);
    std::swap(gains[0], gains[1]);
  }
  return {
      Option::integer("depth", as_youtube ? 200 : 100, 1, 5000, "How many candidates each model proposes."),
      Option::integer("candidates", as_youtube ? 200 : 150, 1, 5000, "How many of all those proposed are ranked."),
      Option::integer("cases", 30000, 100, 1e7,
                      "The most held-out queries that the ranker learns from and is judged by."),
      Option::choice("ranker_loss", losses,
                     "softmax: a liked item should beat the other candidates. logistic: a score is an expected gain."),
      Option::choice("gain", gains,
                     "What a liking is worth to the ranker: its strength, by its type and its damped value; its value "
                     "itself, such as the seconds watched; or one."),
      Option::integer("ranker_hidden", 64, 0, 2048,
                      "The width of the ranker's first layer; the second has half. 0: a linear blend."),
      Option::integer("ranker_embeddings", as_youtube ? 16 : 0, 0, 1024,
                      "The width of the ranker's vectors for items, attributes and context. 0: none."),
      Option::integer("vocabulary", 100000, 1, 1e7,
                      "The most ids, terms or search tokens that have a vector, of each."),
      Option::integer("ranker_steps", 0, 0, 4e9,
                      "Exactly this many batches for the ranker. 0: until validation stalls.")};
}

Rehearsal::Plan rehearsal_plan(const Options& options) {
  using enum Rehearsal::Gain;
  const std::string& gain = options.choice("gain");
  return {static_cast<size_t>(options.integer("cases")), gain == "strength" ? kStrength
                                                         : gain == "value"  ? kValue
                                                                            : kOne};
}

Ranker::Shape ranker_shape(const Options& options, size_t members, const Weights& tables, const data::Snapshot& data) {
  const auto width = [&](const char* name) { return compute::round_up(options.integer(name), compute::kLanes); };
  return {Slate::width(members), width("ranker_hidden"), width("ranker_embeddings"), tables, data};
}

}  // namespace recsys::models
