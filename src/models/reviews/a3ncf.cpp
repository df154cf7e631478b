// A3NCF (Cheng et al. 2018): topics from the reviews, and a network that attends to those that matter for each pair.

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/order.hpp"
#include "models/explainer.hpp"
#include "models/neural/fitting.hpp"
#include "models/reviews/a3ncf_head.hpp"
#include "models/reviews/aspects.hpp"
#include "models/reviews/pair_model.hpp"

namespace recsys::models {
namespace {

A3ncfShape shape_of(const Options& options) {
  using enum A3ncfShape::Fusion;
  const std::string& fusion = options.choice("fusion");
  return {.aspects = static_cast<uint32_t>(options.integer("aspects")),
          .fusion = fusion == "sum"       ? kSum
                    : fusion == "product" ? kProduct
                                          : kConcatenation,
          .has_attention = options.flag("attention"),
          .layers = static_cast<size_t>(options.integer("layers"))};
}

struct Network {
  struct Shape {
    A3ncfShape head;
    size_t visitors;
    size_t items;
  };
  static constexpr float kSpread = 0.05F;

  Network(nn::Source source, const Shape& shape)
      : users(source({PairNetwork::kUsers, shape.visitors, shape.head.width(), kSpread})),
        items(source({PairNetwork::kItems, shape.items, shape.head.width(), kSpread})),
        head(source, shape.head) {}

  nn::Parameter users;
  nn::Parameter items;
  A3ncfHead head;
};

Weights train_a3ncf(Training& training) {
  const RatedReviews data(training);
  Aspects::Learned aspects = Aspects::learn(training, data);
  const data::Sparse& matrix = data.ratings.matrix;
  const Network::Shape shape{shape_of(training.options), matrix.rows(), matrix.cols};
  const nn::Schedule schedule = schedule_from(
      training.options, matrix, {.batch = 256, .adam_rate = matrix.size() < 20'000 ? 0.01 : 0.003, .least_shard = 128});
  const double rows = matrix.rows() + matrix.cols + 16 * std::min(schedule.batch, matrix.size());
  nn::Parameters parameters;
  const auto learned = create<Network>(training, parameters, shape, schedule, 16 * rows * shape.head.width());
  const PairNetwork network{
      learned.head, {learned.users, {aspects.of_visitors.view()}}, {learned.items, {aspects.of_items.view()}}};

  const auto dropout = static_cast<float>(training.options.real("dropout"));
  nn::Objective objective{data.kept.size(), [&](nn::Tape& tape, std::span<const uint32_t> examples, double /*epochs*/) {
                            network.add_loss(tape, data.kept, examples, dropout);
                          }};
  if (!data.held.empty()) objective.validate = [&] { return -network.squared_error(data.held, training.workers); };
  fit(training, parameters, objective, schedule);

  Weights weights = network.weights(training, data, std::move(parameters));
  weights.tensors.merge(aspects.weights.tensors);
  return weights;
}

class A3ncf final : public PairModel, public Explainer {
 public:
  explicit A3ncf(const Loading& loading)
      : PairModel(loading, shape_of(loading.options).width(), shape_of(loading.options).width()),
        aspects_(loading),
        head_(stored_in(weights()), shape_of(loading.options)) {}

  void explain(const Query& query, ItemId item, Json& reasons) const override {
    constexpr size_t kMostAspects = 5;
    constexpr double kLeastWeight = 0.02;
    const auto& names = aspects_.names();
    const Row row = items().row(item);
    if (row == data::kNoRow || names.empty()) return;
    // Someone of whom nothing is known is taken to care for what the item is known for.
    const std::span<const float> vector = vector_of(query);
    const Vectors of_item = parts_of(item_vectors()[row]);
    const Vectors of_user =
        vector.empty() ? Vectors{{{prior().mean().data(), 1, prior().mean().size()}}, of_item.given} : parts_of(vector);
    const std::span<const float> attention = head_.attention(nn::scratch_tape(), of_user, of_item).value[0];
    // The user's share starts from an even one, or a first purchase of a new kind would be explained by the old kinds.
    std::vector<double> weights(names.size());
    for (size_t k = 0; k < names.size(); ++k) {
      weights[k] = attention[k] * of_item.given.value[0][k] * (of_user.given.value[0][k] + 1.0 / names.size());
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    if (total <= 0 || !std::isfinite(total)) return;

    std::vector<uint32_t> order = falling_order(weights);
    order.resize(std::min(order.size(), kMostAspects));
    for (const uint32_t k : order) {
      const double weight = std::round(1000 * weights[k] / total) / 1000;
      if (weight >= kLeastWeight) reasons["aspects"].push_back({{"words", names[k]}, {"weight", weight}});
    }
  }

 private:
  const PairHead& head() const override { return head_; }

  bool describe(data::History& history, std::span<const Row> met, std::span<float> given) const override {
    return aspects_.describe(history, met, items(), item_table().given.value, given);
  }

  Aspects aspects_;
  A3ncfHead head_;
};

}  // namespace

Kind a3ncf() {
  std::vector<Option> options = Aspects::options();
  options.insert(
      options.end(),
      {Option::choice("fusion", {"sum", "concatenation", "product"}, "How topics and a learned vector become one."),
       Option::flag("attention", true, "Weigh the aspects afresh for each pair. Without it, this is ANCF."),
       Option::integer("layers", 1, 0, 8, "Hidden layers between the weighted aspects and the rating."),
       Option::real("dropout", 0.2, 0, 0.95, "The share of those layers' units that each step leaves out.")});
  return {"a3ncf",
          "Ratings from the topics of reviews. It explains each by the aspects that weighed most.",
          with_fitting_options(std::move(options), 60, 1.5),
          train_a3ncf,
          load<A3ncf>,
          true};
}

}  // namespace recsys::models
