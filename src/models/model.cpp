#include "models/model.hpp"

#include "base/error.hpp"
#include "base/per_thread.hpp"
#include "base/strings.hpp"

namespace recsys::models {
namespace {

template <class Id>
constexpr const char* kIdsTensor = std::is_same_v<Id, ItemId> ? "item.ids" : "user.ids";

template <class Id>
void write_ids(Weights& weights, const data::RowMap<Id>& rows, const data::Snapshot& data) {
  std::string names;
  for (const Id id : rows.ids()) push_string(names, data.name(id));
  weights.put_values(kIdsTensor<Id>, names);
}

template <class Id>
data::RowMap<Id> read_ids(const Weights& weights, const data::Snapshot& data) {
  if (!weights.has(kIdsTensor<Id>)) return {};
  std::vector<Id> ids;
  for (std::string_view names = weights.text(kIdsTensor<Id>); !names.empty();) {
    const std::string_view name = pop_string(names);
    const Id id = data.find<Id>(name);
    // The name of a merged user finds someone else.
    ids.push_back(id != Id::kNone && data.name(id) == name ? id : Id::kNone);
  }
  data::RowMap rows(std::move(ids));
  for (Row row = 0; row < rows.size(); ++row) {
    if (rows.id(row) != Id::kNone && rows.row(rows.id(row)) != row) {
      fail(RECSYS_CORRUPT, kIdsTensor<Id>, "the model is damaged: an id comes twice in \"{}\"", kIdsTensor<Id>);
    }
  }
  return rows;
}

Basket& empty_basket() {
  auto& basket = per_thread<Basket>();
  basket.rows.clear();
  basket.weights.clear();
  return basket;
}

void add_if_known(Basket& basket, Row row, float weight) {
  if (row == data::kNoRow) return;
  basket.rows.push_back(row);
  basket.weights.push_back(weight);
}

}  // namespace

Model::Model(const Loading& loading)
    : weights_(loading.weights),
      items_(read_ids<ItemId>(*weights_, loading.data)),
      users_(read_ids<data::UserId>(*weights_, loading.data)) {}

Basket& Model::liked_basket(data::History& history) const {
  Basket& basket = empty_basket();
  for (const data::Preference& preference : history.preferences()) {
    if (preference.liked()) add_if_known(basket, items_.row(preference.item), preference.confidence);
  }
  return basket;
}

Basket& Model::rated_basket(data::History& history) const {
  Basket& basket = empty_basket();
  for (const data::Preference& preference : history.preferences()) {
    if (preference.rated()) add_if_known(basket, items_.row(preference.item), preference.rating);
  }
  return basket;
}

Basket& Model::basket_of(std::span<const ItemId> items) const {
  Basket& basket = empty_basket();
  for (const ItemId item : items) add_if_known(basket, items_.row(item), 1);
  return basket;
}

index::ItemRows stored_items(const Weights& weights, const data::Snapshot& data) {
  return read_ids<ItemId>(weights, data);
}

void put_ids(Weights& weights, const index::ItemRows& items, const data::Snapshot& data) {
  write_ids(weights, items, data);
}

void put_ids(Weights& weights, const data::RowMap<data::UserId>& users, const data::Snapshot& data) {
  write_ids(weights, users, data);
}

}  // namespace recsys::models
