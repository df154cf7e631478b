// Session-kNN, weighted by recency. It is the walk over live neighbours with wider bounds, so it has no weights, and a
// session that ended a moment ago already votes.

#include "models/neighbours.hpp"
#include "models/table.hpp"

namespace recsys::models {
namespace {

Weights train_session_knn(Training& training) {
  training.likes();  // Refuses data that could never yield an answer.
  return {};
}

class SessionKnn final : public Model {
 public:
  explicit SessionKnn(const Loading& loading)
      : Model(loading),
        walk_{.visits_are_users = false,
              .recent_items = static_cast<size_t>(loading.options.integer("recent_items")),
              .sample = static_cast<size_t>(loading.options.integer("sample")),
              .neighbours = static_cast<size_t>(loading.options.integer("neighbours")),
              .depth = static_cast<size_t>(loading.options.integer("depth")),
              .decay = static_cast<float>(loading.options.real("decay"))} {}

  void recommend(const Query& query, index::TopK& top) const override { walk_.recommend(query.history, top); }

  void similar(const Query& query, std::span<const ItemId> items, index::TopK& top) const override {
    walk_.similar(query.history, items, top);
  }

 private:
  NeighbourWalk walk_;
};

}  // namespace

Kind session_knn() {
  Kind kind{
      "session-knn",
      "What similar sessions went on to. For anonymous visitors; it reads live events, so it never needs retraining.",
      {Option::integer("neighbours", 300, 1, 10000, "How many similar sessions vote."),
       Option::integer("sample", 500, 1, 100000, "How many of an item's latest likings are searched for them."),
       Option::integer("recent_items", 10, 1, 1000, "How many of the history's latest items are matched."),
       Option::integer("depth", 100, 1, 100000, "How many of a similar session's latest likings get its vote."),
       Option::real("decay", 0.7, 0.01, 1, "What an item of the history counts for, relative to the next.")},
      train_session_knn,
      load<SessionKnn>};
  kind.reads_live_events = true;
  return kind;
}

}  // namespace recsys::models
