// Neural collaborative filtering (He et al. 2017): a network tells each like from a few items drawn at random.

#include <algorithm>
#include <array>
#include <cmath>

#include "base/per_thread.hpp"
#include "compute/vectors.hpp"
#include "models/neural/fitting.hpp"
#include "models/neural/holdout.hpp"
#include "models/neural/ncf_network.hpp"
#include "models/neural/user_prior.hpp"
#include "models/vector_model.hpp"
#include "nn/losses.hpp"

namespace recsys::models {
namespace {

using nn::Tape;
using nn::Tensor;

enum class Parts { kGmf, kMlp, kBoth };

NcfShape shape_of(Parts parts, const Options& options, size_t users, size_t items) {
  return {users, items, static_cast<size_t>(options.integer("factors")), parts != Parts::kMlp,
          parts != Parts::kGmf ? static_cast<size_t>(options.integer("layers")) : 0};
}

constexpr size_t kPairsWorthAThread = 250;
/// Items are scored this many at a time: with one shape of product, a score does not depend on the company it is in.
constexpr size_t kTile = 64;

void score_items(const NcfHead& head, std::span<const float> user, const nn::Parameter& table,
                 std::span<const Row> items, std::span<float> scores) {
  std::array<Row, kTile> tile{};
  for (size_t first = 0; first < items.size(); first += kTile) {
    const size_t count = std::min(kTile, items.size() - first);
    std::copy_n(&items[first], count, tile.begin());
    Tape& tape = nn::scratch_tape();
    std::copy_n(head.logits(tape, {{user.data(), 1, user.size()}}, look_up(tape, table, tile)).value.data, count,
                &scores[first]);
  }
}

/// The data of one training, on which it may fit several networks.
class Trainer {
 public:
  Trainer(Training& training, const data::Sparse& likes)
      : training_(training),
        holdout_(training, likes),
        negatives_(holdout_.kept()),
        group_(1 + training.options.integer("negatives")) {
    const data::Sparse& kept = holdout_.kept();
    likes_.reserve(kept.size());
    for (Row visitor = 0; visitor < kept.rows(); ++visitor) {
      for (const Row item : kept.columns_of(visitor)) likes_.push_back({visitor, item});
    }
  }

  NcfNetwork create(Parts parts, nn::Parameters& parameters, const nn::Schedule& schedule) const {
    const data::Sparse& kept = holdout_.kept();
    const NcfShape shape = shape_of(parts, training_.options, kept.rows(), kept.cols);
    const double pairs = std::min(schedule.batch, kept.size()) * group_;
    // The matrices and lists of likes; a batch's values and gradients; and the halves that pre-training leaves.
    const double other_bytes = 36.0 * kept.size() + shape.width() * (40 * pairs + 4.0 * (kept.rows() + kept.cols));
    return models::create<NcfNetwork>(training_, parameters, shape, schedule, other_bytes);
  }

  void fit(const NcfNetwork& network, nn::Parameters& parameters, const nn::Schedule& schedule,
           const Stage& stage) const {
    // An example is a like together with its negatives, which then share the work on their user.
    const auto add_loss = [&](Tape& tape, std::span<const uint32_t> examples, double /*epochs*/) {
      const std::span<Like> likes = tape.array<Like>(examples.size());
      const std::span<Row> users = tape.array<Row>(examples.size());
      std::ranges::transform(examples, likes.begin(), [&](uint32_t example) { return likes_[example]; });
      std::ranges::transform(likes, users.begin(), &Like::visitor);
      const nn::Lists targets = negatives_.targets(tape, likes, group_ - 1);
      pointwise_loss(tape, nn::Loss::kLogistic, network.logits(tape, users, targets.all_rows()), targets.all_values());
    };
    const auto score = [&](Row visitor, std::span<const Row> items, std::span<float> scores) {
      score_items(network.head, network.users.value[visitor], network.items, items, scores);
    };
    models::fit(training_, parameters, {likes_.size(), add_loss, holdout_.by_rank(negatives_, score)}, schedule, stage);
  }

 private:
  Training& training_;
  Holdout holdout_;
  Negatives negatives_;
  size_t group_;
  std::vector<Like> likes_;
};

template <Parts kParts>
Weights train_ncf(Training& training) {
  Options& options = training.options;
  const data::Interactions likes = training.likes();
  training.require_variety(likes);
  const size_t size = likes.matrix.size();
  const size_t group = 1 + options.integer("negatives");
  const bool is_small = size < 20'000;
  options.chosen("factors", is_small ? 8 : 64);
  // An MLP first learns popularity alone. On small data, the usual penalty shrinks the users' vectors away meanwhile.
  if (kParts == Parts::kMlp) options.chosen_real("regularization", is_small ? 0.2 : 0.5);
  const bool pretrains = kParts == Parts::kBoth && options.flag("pretrain");
  const double adam_rate = is_small ? 0.01 : 0.003;
  // Pre-trained halves have each stopped at their best, and only short steps improve on them.
  const nn::Schedule schedule = schedule_from(options, likes.matrix,
                                              {.batch = is_small ? 512U : 2048U,
                                               .adam_rate = pretrains ? adam_rate / 20 : adam_rate,
                                               .least_shard = compute::ceil_div(kPairsWorthAThread, group),
                                               .batch_per_example = group});
  const Trainer trainer(training, likes.matrix);
  nn::Parameters parameters;
  const NcfNetwork network = trainer.create(kParts, parameters, schedule);
  if (pretrains) {
    nn::Schedule with_adam = schedule;
    with_adam.method = nn::Method::kAdam;
    with_adam.rate = static_cast<float>(adam_rate);
    nn::Parameters gmf;
    nn::Parameters mlp;
    trainer.fit(trainer.create(Parts::kGmf, gmf, with_adam), gmf, with_adam, {"pre-training gmf", "gmf_steps", 0.25});
    trainer.fit(trainer.create(Parts::kMlp, mlp, with_adam), mlp, with_adam, {"pre-training mlp", "mlp_steps", 0.7});
    join(gmf, mlp, parameters);
  }
  trainer.fit(network, parameters, schedule, {});

  compute::Matrix<float> users = std::move(parameters[network.users.index].value);
  Weights weights = weights_from(std::move(parameters), {"user.vectors"});
  UserPrior::put(weights, users.view(), training.workers);
  weights.put("user.vectors", std::move(users).first_rows(likes.users.size()));
  put_ids(weights, likes.items, training.data);
  put_ids(weights, likes.users, training.data);
  return weights;
}

class Ncf final : public VectorModel {
 public:
  Ncf(const Loading& loading, Parts parts)
      : VectorModel(loading),
        shape_(shape_of(parts, loading.options, users().size(), items().size())),
        table_{weights().matrix("item.vectors", shape_.items, shape_.width())},
        head_(stored_in(weights()), shape_),
        prior_(weights(), shape_.width()),
        negatives_(loading.options.integer("negatives")),
        shortlist_(parts == Parts::kGmf ? 0 : loading.options.integer("shortlist")),
        mean_item_(mean_of(table_.value)) {
    if (parts == Parts::kGmf) return;
    absorbed_ = head_.absorb(table_.value, loading.workers);
    table_.value = absorbed_.view();
  }

  void recommend(const Query& query, index::TopK& top) const override {
    const std::span<const float> user = vector_of(query);
    if (user.empty()) return;
    if (shortlist_ == 0) {
      search_by_dot(query, user, top);
      return;
    }
    auto& [shortlist, rows, scores] = per_thread<Workspace>();
    rows.clear();
    if (top.eligibility().is_restricted()) {
      rows = basket_of(top.eligibility().candidates()).rows;
    } else {
      shortlist.reset(top.eligibility(), shortlist_);
      search_by_dot(query, user, shortlist);
      for (const index::Scored found : shortlist.finish()) rows.push_back(items().row(ItemId{found.number()}));
    }
    scores.resize(rows.size());
    score_items(head_, user, table_, rows, scores);
    top.offer_each(scores, [this, &rows = rows](size_t i) { return items().id(rows[i]); });
  }

 private:
  struct Workspace {
    index::TopK shortlist;
    std::vector<Row> rows;
    std::vector<float> scores;
  };

  /// An MLP cannot be indexed. GMF can, and where there is none, the items that lie towards the likes stand in for it.
  void search_by_dot(const Query& query, std::span<const float> user, index::TopK& top) const {
    Tape& tape = nn::scratch_tape();
    const std::span<float> direction = tape.zeros(1, user.size())[0];
    if (shape_.has_gmf) {
      std::ranges::copy(head_.gmf_queries(tape, {{user.data(), 1, user.size()}}).value[0], direction.begin());
    } else {
      Basket& liked = liked_basket(query.history);
      std::ranges::fill(liked.weights, 1 / static_cast<float>(liked.rows.size()));
      compute::add_rows(item_vectors(), liked.rows, liked.weights.data(), direction.data());
      compute::scale_add(-1, mean_item_.flat(), 1, direction);
    }
    search().search(direction, index::Measure::kDot, items(), top);
  }

  bool fold_in(data::History& history, std::span<float> vector) const override {
    // Each step takes this many of the likes, going round them, and is weighted to stand for all.
    constexpr size_t kLikes = 32;
    const std::vector<Row>& liked = liked_basket(history).rows;
    if (liked.empty()) return false;
    size_t turn = 0;
    prior_.fold_in(vector, [&](Tape& tape, Tensor user) {
      nn::Lists targets(tape, 0, kLikes * (1 + negatives_));
      for (size_t i = 0; i < kLikes; ++i) {
        // Striding by a large prime spreads a step over the whole history, and reaches every like in turn.
        targets.add(liked[liked.size() - 1 - turn++ * 1'000'003 % liked.size()], 1);
        for (size_t n = 0; n < negatives_; ++n) targets.add(tape.random().below(shape_.items), 0);
      }
      const Tensor logits = head_.logits(tape, user, look_up(tape, table_, targets.all_rows()));
      pointwise_loss(tape, nn::Loss::kLogistic, logits, targets.all_values());
      const std::span slopes(logits.gradient.data, logits.rows());
      compute::scale_add(0, slopes, static_cast<float>(liked.size()) / kLikes, slopes);
    });
    return true;
  }

  NcfShape shape_;
  compute::Matrix<float> absorbed_;
  nn::Parameter table_;  ///< The items as the head takes them.
  NcfHead head_;
  UserPrior prior_;
  size_t negatives_;
  size_t shortlist_;  ///< 0 for GMF, whose search is exact.
  compute::Matrix<float> mean_item_;
};

template <Parts kParts>
Kind ncf(std::string_view name, std::string_view summary) {
  std::vector<Option> options{
      Option::integer("factors", 0, 0, 512, "The width of the last layer. 0: chosen from the data."),
      Option::integer("negatives", 4, 1, 100, "Items drawn at random for each like. They count towards \"batch\".")};
  if (kParts != Parts::kGmf) {
    options.insert(options.end(),
                   {Option::integer("layers", 2, 1, 5, "Hidden layers, each half as wide as the one before."),
                    Option::integer("shortlist", 1000, 1, 1e7, "The items that a query puts through the network.")});
  }
  if (kParts == Parts::kBoth) {
    options.insert(options.end(),
                   {Option::flag("pretrain", true, "Start from a gmf and an mlp, each trained alone with Adam."),
                    Option::integer("gmf_steps", 0, 0, 4e9, "As \"steps\", for pre-training the gmf."),
                    Option::integer("mlp_steps", 0, 0, 4e9, "As \"steps\", for pre-training the mlp.")});
  }
  return {name, summary, with_fitting_options(std::move(options), 40, kParts == Parts::kMlp ? 0 : 0.5),
          train_ncf<kParts>,
          [](const Loading& loading) -> std::unique_ptr<Model> { return std::make_unique<Ncf>(loading, kParts); }};
}

}  // namespace

Kind gmf() {
  return ncf<Parts::kGmf>("gmf", "Matrix factorisation for likes, trained as a classifier on sampled items.");
}

Kind mlp() { return ncf<Parts::kMlp>("mlp", "A neural network over the vectors of a user and an item. For likes."); }

Kind neumf() { return ncf<Parts::kBoth>("neumf", "gmf and mlp side by side: neural collaborative filtering in full."); }

}  // namespace recsys::models
