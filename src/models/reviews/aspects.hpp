#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/model.hpp"
#include "models/reviews/reviews.hpp"

namespace recsys::models {

/// What each aspect of a3ncf is, and how much a visitor has to do with each. Aspects are the topics of the reviews, or
/// numeric attributes, or, for an ablation, nothing. A mixture sums to 1, and is padded to whole registers.
class Aspects {
 public:
  struct Learned {
    compute::Matrix<float> of_visitors;
    compute::Matrix<float> of_items;
    Weights weights;
  };

  static std::vector<Option> options();

  /// Also chooses the option "aspects".
  static Learned learn(Training& training, const RatedReviews& data);

  explicit Aspects(const Loading& loading);

  /// For each aspect its top words, or its attribute. The ablation has no names.
  const std::vector<std::vector<std::string>>& names() const { return names_; }

  /// Works out a visitor's mixture. It starts from that of the items that they `met`. Returns whether their reviews or
  /// their attributes had a say.
  bool describe(data::History& history, std::span<const Row> met, const index::ItemRows& items,
                compute::View<const float> of_items, std::span<float> mixture) const;

 private:
  size_t count_;
  std::vector<std::vector<std::string>> names_;
  std::vector<std::string> attributes_;
  std::optional<text::Vocabulary> vocabulary_;
  std::vector<bool> is_stop_;
  compute::View<const float> log_chances_;
  bool by_sentence_;
};

}  // namespace recsys::models
