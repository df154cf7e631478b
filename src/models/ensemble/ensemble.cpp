#include "models/ensemble/ensemble.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/per_thread.hpp"
#include "compute/vectors.hpp"
#include "models/ensemble/ranker_options.hpp"
#include "models/ensemble/slate.hpp"
#include "models/explainer.hpp"
#include "models/neural/fitting.hpp"
#include "models/rater.hpp"

namespace recsys::models {
namespace {

using Models = std::vector<std::unique_ptr<const Model>>;

Models load_all(const Loading& loading, std::string_view option) {
  Models all;
  for (const Member& member : Member::all_in(loading.options, option)) {
    const auto part = std::make_shared<const Weights>(loading.weights->part(fmt::format("{}.{}", option, all.size())));
    all.push_back(member.recipe.kind->load({part, member.recipe.options, loading.data, loading.workers}));
  }
  return all;
}

/// The second stage: it has the members propose, and ranks what they do.
class Ranking {
 public:
  Ranking(const Loading& loading, size_t members)
      : tables_(loading.weights->part("ranker")),
        facts_(loading.weights->part("facts"), loading.data),
        ranker_(stored_in(tables_), ranker_shape(loading.options, members, tables_, loading.data)),
        depth_(loading.options.integer("depth")),
        candidates_(loading.options.integer("candidates")),
        unit_(loading.options.choice("ranker_loss") == "logistic" ? tables_.values<double>("unit", 1)[0] : 0) {}

  /// A third of the candidates, since the last of them would not all have been chosen from a deeper search.
  size_t first_piece() const { return compute::ceil_div(candidates_, 3); }

  void recommend(const Models& members, const Query& query, index::TopK& top) const {
    // A member may have a ranker of its own, so these cannot be the thread's.
    std::vector<index::TopK> tops(members.size());
    std::vector<Shortlist> lists;
    for (size_t i = 0; i < members.size(); ++i) {
      tops[i].reset(top.eligibility(), std::max(depth_, top.capacity()));
      members[i]->recommend(query, tops[i]);
      lists.push_back(tops[i].finish());
    }
    if (std::ranges::all_of(lists, &Shortlist::empty)) return;

    auto& [slate, asker] = per_thread<std::pair<Slate, Asker>>();
    const auto items = slate.gather(query, top.eligibility(), lists, std::max(candidates_, top.capacity()));
    nn::Tape& tape = nn::scratch_tape();
    const nn::View<float> features = tape.matrix(items.size(), Slate::width(members.size()));
    slate.describe(items, facts_, features);
    asker.read(query, slate.latest_likes());
    const std::span<float> scores = tape.array<float>(items.size());
    ranker_.score(query.history.snapshot(), asker, items, features, scores);
    for (size_t row = 0; row < items.size(); ++row) {
      const float score = scores[row];
      top.offer(items[row], unit_ > 0 ? static_cast<float>(unit_ * std::exp(std::min(score, 30.0F))) : score);
    }
  }

 private:
  Weights tables_;
  ItemFacts facts_;
  Ranker ranker_;
  size_t depth_;
  size_t candidates_;
  double unit_;  ///< Of expected gains; 0 where scores are not those.
};

class Ensemble : public Model, public Explainer {
 public:
  explicit Ensemble(const Loading& loading)
      : Model(loading), members_(load_all(loading, "members")), raters_(load_all(loading, "raters")) {
    if (members_.empty()) fail(RECSYS_CORRUPT, "", "the model is damaged: it has no members");
    if (loading.options.flag("ranker")) ranking_.emplace(loading, members_.size());
  }

  size_t first_piece() const override { return ranking_ ? ranking_->first_piece() : members_[0]->first_piece(); }

  /// The ranker has only ever seen visitors who had liked something.
  void recommend(const Query& query, index::TopK& top) const override {
    const bool can_rank = ranking_ && std::ranges::any_of(query.history.preferences(), &data::Preference::liked);
    can_rank ? ranking_->recommend(members_, query, top) : members_[0]->recommend(query, top);
  }

  void similar(const Query& query, std::span<const ItemId> items, index::TopK& top) const override {
    for (size_t i = 0; i < members_.size() && top.finish().empty(); ++i) members_[i]->similar(query, items, top);
  }

  void explain(const Query& query, ItemId item, Json& reasons) const override {
    for (const Models* models : {&members_, &raters_}) {
      for (const auto& model : *models) {
        if (const auto* explainer = dynamic_cast<const Explainer*>(model.get()))
          explainer->explain(query, item, reasons);
      }
    }
  }

 protected:
  const Models& raters() const { return raters_; }

 private:
  Models members_;
  Models raters_;
  std::optional<Ranking> ranking_;
};

class RatingEnsemble final : public Ensemble, public Rater {
 public:
  explicit RatingEnsemble(const Loading& loading) : Ensemble(loading) {
    for (const Member& rater : Member::all_in(loading.options, "raters")) total_ += shares_.emplace_back(*rater.weight);
  }

  void rate(const Query& query, std::span<const ItemId> items, std::span<float> ratings) const override {
    std::vector<float> own(items.size());
    std::ranges::fill(ratings, 0.0F);
    for (size_t i = 0; i < raters().size(); ++i) {
      dynamic_cast<const Rater&>(*raters()[i]).rate(query, items, own);
      compute::scale_add(static_cast<float>(shares_[i] / total_), own, 1, ratings);
    }
  }

 private:
  std::vector<double> shares_;
  double total_ = 0;
};

}  // namespace

std::unique_ptr<Model> load_ensemble(const Loading& loading) {
  return loading.options.list("raters").empty() ? load<Ensemble>(loading) : load<RatingEnsemble>(loading);
}

}  // namespace recsys::models
