#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/options.hpp"
#include "compute/workers.hpp"
#include "data/history.hpp"
#include "data/row_map.hpp"
#include "index/top_k.hpp"
#include "store/weights.hpp"

namespace recsys::models {

using data::ItemId;
using data::Row;
using store::Weights;

/// What a model is asked about.
struct Query {
  data::History& history;
  /// The history is a user's, and is just what training saw, so that user's trained row stands for it.
  bool as_trained = false;
  double time = data::kUntimed;
  const Json* context = nullptr;  ///< Attributes of the moment, if any were given.
};

/// Items in a model's own rows, each with a weight.
struct Basket {
  std::vector<Row> rows;
  std::vector<float> weights;
};

/// What a model is made from, whether it was just trained or read from the file.
struct Loading {
  std::shared_ptr<const Weights> weights;
  const Options& options;
  const data::Snapshot& data;  ///< For mapping the model's ids to the engine's.
  compute::Workers& workers;
};

/// A trained model. It never changes, and answers on any number of threads. A query that it has nothing to go on gets
/// no offers, and falls to the next source.
class Model {
 public:
  explicit Model(const Loading& loading);
  virtual ~Model() = default;

  virtual void recommend(const Query& query, index::TopK& top) const = 0;

  /// Offers the neighbours of `items`, taken together.
  virtual void similar(const Query& /*query*/, std::span<const ItemId> /*items*/, index::TopK& /*top*/) const {}

  /// 0 for a model whose best k items are always the start of its best k + 1. Any other is asked for its list in fixed
  /// pieces, so that pages are stable: first so many items, and then each time three times all before.
  virtual size_t first_piece() const { return 0; }

  const index::ItemRows& items() const { return items_; }

 protected:
  const Weights& weights() const { return *weights_; }
  const data::RowMap<data::UserId>& users() const { return users_; }

  /// The asker's row, if it may stand for their history; otherwise none.
  Row trained_user(const Query& query) const {
    return query.as_trained ? users_.row(query.history.visitor().user) : data::kNoRow;
  }

  /// Each returns those of its items that the model knows, in this thread's one basket, which the next call overwrites.
  /// Liked items weigh their confidence, rated ones their rating, and others 1.
  Basket& liked_basket(data::History& history) const;
  Basket& rated_basket(data::History& history) const;
  Basket& basket_of(std::span<const ItemId> items) const;

 private:
  std::shared_ptr<const Weights> weights_;
  index::ItemRows items_;
  data::RowMap<data::UserId> users_;
};

/// The ids in `data` of the items that `put_ids` stored.
index::ItemRows stored_items(const Weights& weights, const data::Snapshot& data);

/// Each stores the name of every row. A model carries its own ids, so that it can outlive the numbering of any engine.
void put_ids(Weights& weights, const index::ItemRows& items, const data::Snapshot& data);
void put_ids(Weights& weights, const data::RowMap<data::UserId>& users, const data::Snapshot& data);

}  // namespace recsys::models
