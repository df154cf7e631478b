#include "models/ensemble/ranker.hpp"

#include <ranges>

#include "base/per_thread.hpp"
#include "compute/vectors.hpp"
#include "models/bags.hpp"
#include "models/look_alikes.hpp"
#include "nn/products.hpp"
#include "nn/scales.hpp"

namespace recsys::models {
namespace {

using nn::Tape;
using nn::Tensor;

constexpr size_t kLatestItems = 20;
static_assert(kLatestItems <= kLookAlikes.recent_items, "a slate finds no more of the latest likes than that");
constexpr float kSpread = 0.02F;

/// It multiplies in the precision of training, which is twice as fast where the CPU has it.
struct RoundingTape {
  Tape tape{nn::Precision::kMixed};
};

size_t half_of(size_t units) { return compute::round_up(units / 2, compute::kLanes); }

Tensor add_slot(Tape& tape, const nn::Parameter& table, const nn::Lists& lists, const nn::Parameter& weights,
                Tensor base) {
  return linear(tape, sum_rows(tape, table, lists), tape.read(weights), base);
}

}  // namespace

void Asker::read(const Query& query, std::span<const data::Seed> latest_likes) {
  latest.clear();
  for (const data::Seed seed : latest_likes | std::views::take(kLatestItems)) latest.push_back(seed.item);
  traits.clear();
  for_each_trait(query.history.snapshot(), query.history.visitor().user, query.context,
                 [&](Lexicon::Key key) { traits.push_back(key); });
}

Ranker::Embeddings::Embeddings(nn::Source source, const Shape& shape)
    : ids(stored_items(shape.tables, shape.data)), tags(shape.tables, "tags"), traits(shape.tables, "traits") {
  const auto table = [&](const char* name, size_t rows) { return source({name, rows, shape.embeddings, kSpread}); };
  const auto slot = [&](const char* name) { return nn::balanced(source, name, shape.embeddings, shape.hidden); };
  of_ids = table("item.embeddings", ids.size());
  of_tags = table("tags.embeddings", tags.size());
  of_traits = table("traits.embeddings", traits.size());
  from_item = slot("first.item");
  from_tags = slot("first.tags");
  from_last = slot("first.last");
  from_latest = slot("first.latest");
  from_traits = slot("first.traits");
}

Tensor Ranker::Embeddings::add_askers(Tape& tape, std::span<const Asker* const> askers, Tensor base) const {
  const auto id_row = [&](ItemId item) { return ids.row(item); };
  const auto latest = [&](size_t i) { return std::span(askers[i]->latest); };
  const auto last = [&](size_t i) { return latest(i).first(std::min<size_t>(1, latest(i).size())); };
  const auto traits_of = [&](size_t i) { return std::span(askers[i]->traits); };
  base = add_slot(tape, of_ids, means_of(tape, askers.size(), last, id_row), from_last, base);
  base = add_slot(tape, of_ids, means_of(tape, askers.size(), latest, id_row), from_latest, base);
  if (traits.size() == 0) return base;
  const auto trait_row = [&](Lexicon::Key key) { return traits.row(key); };
  return add_slot(tape, of_traits, means_of(tape, askers.size(), traits_of, trait_row), from_traits, base);
}

Tensor Ranker::Embeddings::add_items(Tape& tape, const data::Snapshot& data, std::span<const ItemId> items,
                                     Tensor base) const {
  const auto item = [&](size_t i) { return items.subspan(i, 1); };
  base = add_slot(tape, of_ids, means_of(tape, items.size(), item, [&](ItemId id) { return ids.row(id); }), from_item,
                  base);
  if (tags.size() == 0) return base;
  const data::Descriptions& descriptions = data.attributes(data::kItems).descriptions();
  const auto terms = [&](size_t i) { return descriptions.terms(number(items[i])); };
  const auto tag_row = [&](data::Descriptions::Term term) { return tags.row(descriptions.hash(term)); };
  return add_slot(tape, of_tags, means_of(tape, items.size(), terms, tag_row), from_tags, base);
}

// The last weights start as zeros, and so the ranker starts as a blend.
Ranker::Tower::Tower(nn::Source source, const Shape& shape)
    : first(source, "first", 4 * shape.width, shape.hidden),
      second(source, "second", shape.hidden, half_of(shape.hidden)),
      last(source({"last", 1, half_of(shape.hidden)})) {
  if (shape.embeddings > 0) embeddings.emplace(source, shape);
}

Ranker::Ranker(nn::Source source, const Shape& shape)
    : scales_(shape.tables.matrix("scales", nn::kScaleRows, shape.width)),
      blend_(source({"blend", 1, shape.width, 1e-3F})),
      bias_(source({"bias", 1, 1})) {
  if (shape.hidden > 0) tower_.emplace(source, shape);
}

Tensor Ranker::score(Tape& tape, const data::Snapshot& data, std::span<const Asker* const> askers,
                     std::span<const ItemId> items, compute::View<const float> features) const {
  return score(tape, data, encode(tape, askers), items, features);
}

void Ranker::score(const data::Snapshot& data, const Asker& asker, std::span<const ItemId> items,
                   compute::View<const float> features, std::span<float> scores) const {
  // So many rows stay in the first-level cache from layer to layer.
  constexpr size_t kAtOnce = 24;
  Tape& tape = per_thread<RoundingTape>().tape;
  tape.reset();
  const Tensor encoded = encode(tape, std::array{&asker});
  for (size_t first = 0; first < items.size(); first += kAtOnce) {
    const Tape::Scope scope(tape);
    const size_t count = std::min(kAtOnce, items.size() - first);
    const Tensor some = score(tape, data, encoded, items.subspan(first, count), features.slice(first, count));
    std::copy_n(some.value.data, count, &scores[first]);
  }
}

Tensor Ranker::encode(Tape& tape, std::span<const Asker* const> askers) const {
  if (!tower_) return {};
  const Tensor bias = tape.read(tower_->first.bias);
  return tower_->embeddings ? tower_->embeddings->add_askers(tape, askers, bias) : bias;
}

Tensor Ranker::score(Tape& tape, const data::Snapshot& data, Tensor askers, std::span<const ItemId> items,
                     compute::View<const float> features) const {
  const Tensor x = normalise(tape, features, scales_, tower_.has_value());
  const Tensor blended = dots(tape, x.columns(0, features.cols), tape.read(blend_), tape.read(bias_));
  if (!tower_) return blended;

  Tensor hidden = linear(tape, x, tape.read(tower_->first.weights));
  if (tower_->embeddings) hidden = tower_->embeddings->add_items(tape, data, items, hidden);
  hidden = activate(tape, nn::Activation::kRelu, hidden, askers);
  hidden = linear(tape, hidden, tape.read(tower_->second.weights));
  hidden = activate(tape, nn::Activation::kRelu, hidden, tape.read(tower_->second.bias));
  return dots(tape, hidden, tape.read(tower_->last), blended);
}

}  // namespace recsys::models
