#pragma once

#include <optional>
#include <vector>

#include "models/lexicon.hpp"
#include "nn/layers.hpp"

namespace recsys::models {

/// What the ranker's embeddings see of a query.
struct Asker {
  void read(const Query& query, std::span<const data::Seed> latest_likes);

  std::vector<ItemId> latest;  ///< The items that they liked last, latest first.
  std::vector<Lexicon::Key> traits;
};

/// Scores the candidates of a slate (the second stage of Covington et al. 2016). A score is linear in the standardised
/// features, which is all of a blend, plus what a tower makes of their quantiles and of the embeddings.
class Ranker {
 public:
  struct Shape {
    size_t width;       ///< Of a row of features.
    size_t hidden;      ///< 0 for a blend.
    size_t embeddings;  ///< 0 for none.
    /// The table "scales" and, with embeddings, the vocabularies: the items' ids, "tags" and "traits".
    const Weights& tables;
    const data::Snapshot& data;
  };

  Ranker(nn::Source source, const Shape& shape);

  /// One column. Each asker has an equal share of the rows, and `items` has the item of each row or, in padding, none.
  nn::Tensor score(nn::Tape& tape, const data::Snapshot& data, std::span<const Asker* const> askers,
                   std::span<const ItemId> items, compute::View<const float> features) const;

  /// The same for one asker, with no gradient.
  void score(const data::Snapshot& data, const Asker& asker, std::span<const ItemId> items,
             compute::View<const float> features, std::span<float> scores) const;

 private:
  /// Features in one space of ids share a table, and each has its own weights.
  struct Embeddings {
    Embeddings(nn::Source source, const Shape& shape);

    /// Each adds its share of the first layer to `base`.
    nn::Tensor add_askers(nn::Tape& tape, std::span<const Asker* const> askers, nn::Tensor base) const;
    nn::Tensor add_items(nn::Tape& tape, const data::Snapshot& data, std::span<const ItemId> items,
                         nn::Tensor base) const;

    index::ItemRows ids;
    Lexicon tags, traits;
    nn::Parameter of_ids, of_tags, of_traits;
    nn::Parameter from_item, from_tags, from_last, from_latest, from_traits;
  };

  struct Tower {
    Tower(nn::Source source, const Shape& shape);

    nn::Layer first, second;
    nn::Parameter last;
    std::optional<Embeddings> embeddings;
  };

  /// The askers' share of the first layer, a row for each or one for all. It is worked out once for all their items.
  nn::Tensor encode(nn::Tape& tape, std::span<const Asker* const> askers) const;
  nn::Tensor score(nn::Tape& tape, const data::Snapshot& data, nn::Tensor askers, std::span<const ItemId> items,
                   compute::View<const float> features) const;

  compute::View<const float> scales_;
  nn::Parameter blend_, bias_;
  std::optional<Tower> tower_;
};

}  // namespace recsys::models
