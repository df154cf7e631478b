#include "models/item_search.hpp"

#include <doctest/doctest.h>

#include <cstring>

#include "base/error.hpp"
#include "compute/vectors.hpp"
#include "data/dataset.hpp"
#include "models/recipe.hpp"
#include "models/vector_model.hpp"
#include "support/engine.hpp"
#include "support/scratch.hpp"

namespace recsys::test {
namespace {

using data::ItemId;
using store::Weights;

constexpr uint32_t kItems = 100'000;
constexpr uint32_t kUsers = 500;
constexpr size_t kDims = 8;

/// Gives every item a random direction.
Weights scatter(models::Training& training) {
  std::vector<ItemId> ids;
  compute::Matrix<float> vectors(training.data.count(data::kItems), kDims);
  for (uint32_t item = 0; item < vectors.rows(); ++item) {
    ids.push_back(ItemId{item});
    for (float& value : vectors[item]) value = training.random.uniform() - 0.5F;
    compute::scale_add(0, vectors[item], 1 / std::sqrt(compute::dot(vectors[item], vectors[item])), vectors[item]);
  }
  Weights weights;
  models::put_ids(weights, index::ItemRows(std::move(ids)), training.data);
  weights.put("item.vectors", std::move(vectors));
  return weights;
}

/// Like a sequence model, it stores no user's vector.
class Scattered final : public models::VectorModel {
 public:
  using VectorModel::VectorModel;

 private:
  bool fold_in(data::History& history, std::span<float> vector) const override {
    const models::Basket& basket = liked_basket(history);
    compute::add_rows(item_vectors(), basket.rows, basket.weights.data(), vector.data());
    return !basket.rows.empty();
  }
};

struct Bazaar {
  explicit Bazaar(uint32_t items = kItems) {
    Random random(1);
    data::EventBlock block{.names = std::string(data::kSpaces.size(), 0)};
    for (uint32_t item = 0; item < items; ++item) dataset.add_name(data::kItems, std::to_string(item));
    const auto view = static_cast<data::TypeId>(dataset.add_name(data::kTypes, "view"));
    for (uint32_t event = 0; event < 3 * kUsers; ++event) {
      const data::UserId user{dataset.add_name(data::kUsers, std::to_string(event % kUsers))};
      block.events.push_back({.user = user, .item = ItemId{random.below(items)}, .type = view});
    }
    dataset.add_events(block);
    data = dataset.snapshot();
  }

  models::Trained train(double recall, const models::Means& means) const {
    Options options(kind.options);
    options.set_real("search_recall", recall);
    return models::Recipe{&kind, options}.train(data, means);
  }
  models::Trained train(double recall = 0.95) {
    return train(recall, {workers, [](std::string_view, double) {}});
  }

  std::unique_ptr<models::Model> load(Weights weights) {
    return kind.load({std::make_shared<Weights>(std::move(weights)), Options(kind.options), data, workers});
  }

  /// The best 10 for each of some strangers, one list after another.
  std::vector<index::Scored> answers(const models::Model& model) const {
    std::vector<index::Scored> all;
    index::Eligibility eligibility;
    eligibility.reset(data);
    index::TopK top;
    data::History history;
    for (uint32_t stranger = 0; stranger < 300; ++stranger) {
      const std::array clicks{ItemId{stranger}, ItemId{stranger + 1000}};
      history.load(data, {}, clicks);
      top.reset(eligibility, 10);
      model.recommend({history}, top);
      std::ranges::copy(top.finish(), std::back_inserter(all));
    }
    return all;
  }

  models::Kind kind{"scattered", "", {models::recall_option()}, scatter, models::load<Scattered>};
  compute::Workers workers{2};
  data::Dataset dataset;
  data::Snapshot data = dataset.current();
};

bool has_note(const models::Trained& trained, std::string_view words) {
  return trained.notes.size() == 1 && trained.notes[0].find(words) != std::string::npos;
}

bool is_exact(const models::Trained& trained) {
  return trained.model->first_piece() == 0 && !trained.weights->has("index.cells");
}

template <class T>
void set_last(Weights& weights, const std::string& name, T value) {
  const auto old = weights.matrix<T>(name);
  compute::Matrix<T> changed(old.rows, old.cols);
  std::copy_n(old.data, changed.flat().size(), changed.data());
  changed.flat().back() = value;
  weights.put(name, std::move(changed));
}

}  // namespace

TEST_CASE("a large vector model gets an index that keeps its recall, is reproducible, and is refused when damaged") {
  Bazaar bazaar;
  const models::Trained exact = bazaar.train(1);
  CHECK((is_exact(exact) && exact.notes.empty()));
  const models::Trained trained = bazaar.train();
  CHECK(has_note(trained, "recommendations have a measured recall of 0.9"));
  CHECK(trained.model->first_piece() == 10);

  const auto truth = bazaar.answers(*exact.model);
  const auto found = bazaar.answers(*trained.model);
  REQUIRE(found.size() == truth.size());
  size_t right = 0;
  for (size_t i = 0; i < found.size(); ++i) right += found[i] >= truth[i / 10 * 10 + 9] ? 1 : 0;
  CHECK(right >= truth.size() * 95 / 100);
  CHECK(right < truth.size());
  CHECK(bazaar.answers(*bazaar.load(*trained.weights)) == found);

  compute::Workers one(1);
  const models::Trained again = bazaar.train(0.95, {one, [](std::string_view, double) {}});
  for (const auto& [name, tensor] : trained.weights->tensors) {
    const compute::Memory& other = *again.weights->tensors.at(name).memory;
    CHECK(
        (other.size() == tensor.memory->size() && std::memcmp(other.data(), tensor.memory->data(), other.size()) == 0));
  }

  const std::vector<void (*)(Weights&)> damages{
      [](Weights& weights) { set_last(weights, "index.cells", uint32_t{5000}); },
      [](Weights& weights) { set_last(weights, "index.shapes", NAN); },
      [](Weights& weights) { set_last(weights, "index.doubts", INFINITY); },
      [](Weights& weights) { weights.put("index.cells", compute::Matrix<uint32_t>(kItems - 1)); },
      [](Weights& weights) { weights.put("index.shapes", compute::Matrix<float>(kDims + 1, 0)); },
      [](Weights& weights) { weights.tensors.erase("index.cells"); }};
  for (const auto damage : damages) {
    Weights weights = *trained.weights;
    damage(weights);
    recsys_status status = RECSYS_OK;
    try {
      bazaar.load(weights);
    } catch (const Error& error) {
      status = error.status;
    }
    CHECK(status == RECSYS_CORRUPT);
  }
}

TEST_CASE("no index is built for a small catalogue or past the memory limit, and its build can be cancelled") {
  CHECK(is_exact(Bazaar(kItems - 1).train()));

  Bazaar bazaar;
  const models::Trained cramped = bazaar.train(0.95, {bazaar.workers, [](std::string_view, double) {}, 5'000'000});
  CHECK((is_exact(cramped) && has_note(cramped, "memory_limit")));
  for (const std::string_view fatal : {"indexing", "checking the index"}) {
    const auto cancel = [&](std::string_view stage, double) {
      if (stage == fatal) throw std::range_error("cancelled");
    };
    CHECK_THROWS_AS(bazaar.train(0.95, {bazaar.workers, cancel}), std::range_error);
  }
}

TEST_CASE("with an index, pages are slices of one list, and a reopened file answers the same") {
  const Scratch scratch;
  const std::string path = scratch.path();
  const std::vector<Ask> asks{{.user = "7", .count = 150}, {.similar_to = {"7"}, .count = 150}};
  std::vector<Answer> answers;
  {
    const Engine engine(path);
    Events events;
    Random random(1);
    for (uint32_t event = 0; event < 2 * kItems; ++event) {
      events.push_back({.user = std::to_string(random.below(5000)), .item = std::to_string(event % kItems)});
    }
    engine.add(events);
    const Json report = engine.train({{"model", "als"}, {"options", {{"factors", 8}, {"epochs", 2}}}});
    CHECK(report["notes"].dump().find("similar items have a measured recall") != std::string::npos);
    answers = engine.recommend_batch(asks);
  }
  const Engine engine(path);
  for (size_t i = 0; i < asks.size(); ++i) {
    CHECK(engine.recommend(asks[i]) == answers[i]);
    REQUIRE(answers[i].sources == Ids(150, "als"));
    Ask page = asks[i];
    page.offset = 35;
    page.count = 7;
    CHECK(engine.recommend(page).items == Ids(&answers[i].items[35], &answers[i].items[42]));
  }
}

}  // namespace recsys::test
