// Content: the look-alikes of the fallback, put first and with options. It has no weights, so an item that was put a
// moment ago competes with all the others.

#include "base/error.hpp"
#include "models/look_alikes.hpp"
#include "models/table.hpp"

namespace recsys::models {
namespace {

Weights train_content(Training& training) {
  const auto described = [&](data::Space space) { return training.data.attributes(space).descriptions().described(); };
  if (described(data::kItems) == 0 && described(data::kUsers) == 0) {
    fail(RECSYS_UNSUITABLE_DATA, "", "content has nothing to learn from: no item or user has attributes");
  }
  return {};
}

class Content final : public Model {
 public:
  explicit Content(const Loading& loading)
      : Model(loading),
        look_alikes_{.recent_items = static_cast<size_t>(loading.options.integer("recent_items")),
                     .decay = static_cast<float>(loading.options.real("decay")),
                     .popularity = static_cast<float>(loading.options.real("popularity")),
                     .peers = static_cast<size_t>(loading.options.integer("peers"))} {}

  void recommend(const Query& query, index::TopK& top) const override { look_alikes_.recommend(query.history, top); }

  void similar(const Query& query, std::span<const ItemId> items, index::TopK& top) const override {
    look_alikes_.similar(query.history.snapshot(), items, top);
  }

 private:
  LookAlikes look_alikes_;
};

}  // namespace

Kind content() {
  Kind kind{
      "content",
      "Items whose attributes and titles are like the history's. For catalogues that change faster than they sell.",
      {Option::integer("recent_items", kLookAlikes.recent_items, 1, 1000,
                       "How many of the history's latest items are matched."),
       Option::real("decay", 0.8, 0.01, 1, "What an item of the history counts for, relative to the next."),
       Option::real("popularity", 0.1, 0, 2, "How much an item's likings raise its score. 0: not at all."),
       Option::integer("peers", kLookAlikes.peers, 1, 4096,
                       "How many users with like attributes vote, for a user with no history to match.")},
      train_content,
      load<Content>};
  kind.ranks_new_items = true;
  return kind;
}

}  // namespace recsys::models
