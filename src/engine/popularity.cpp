#include "engine/popularity.hpp"

#include <tsl/robin_set.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"

namespace recsys::engine {
namespace {

using data::Popularity;

constexpr uint32_t kMostCount = 1U << 30;
constexpr float kMostTrend = 1e13;

Popularity::Item parse_row(data::ItemId item, std::string_view text) {
  constexpr double kMost = 1e18;
  const Json row = parse_object(text, "attributes");
  check_keys(row, "popularity field", {"liked", "shown", "trend"});
  const auto count = [&](const char* key) {
    return static_cast<uint32_t>(std::min<size_t>(whole_number(row.value(key, Json()), key, 0, kMost), UINT32_MAX));
  };
  return {item, count("liked"), count("shown"),
          static_cast<float>(number_within(row.value("trend", Json()), "trend", 0, kMost))};
}

}  // namespace

Popularity::Item popularity_of(const data::Snapshot& data, data::ItemId item) {
  return {item, data.times_liked(item), data.times_shown(item), data.trend()[number(item)] / data.trend_unit()};
}

Json popularity_row(const data::Snapshot& data, data::ItemId item) {
  const Popularity::Item popularity = popularity_of(data, item);
  return {{"id", data.name(item)},
          {"attributes",
           {{"liked", popularity.times_liked}, {"shown", popularity.times_shown}, {"trend", popularity.trend}}}};
}

Popularity::Item within_bounds(Popularity::Item item, uint32_t events) {
  const uint32_t liked = std::min({item.times_liked, events, kMostCount});
  return {item.item, liked, std::clamp(item.times_shown, liked, kMostCount), std::min(item.trend, kMostTrend)};
}

store::Record popularity_record(std::span<const Popularity::Item> items, const Json& text) {
  return {.kind = store::Kind::kPopularity,
          .text = text.dump(),
          .numbers = {reinterpret_cast<const char*>(items.data()), items.size_bytes()}};
}

Json retire_popularity(const Replica& replica, store::Log& log) {
  const store::Address address{replica.popularity_position(), false};
  if (address.position == 0) return {{"attributes", Json::array()}, {"rules", Json::object()}};
  Json last = Json::parse(log.read(address).text);
  log.rewrite(address, {store::Kind::kPopularity});
  return last;
}

void put_popularity(Writer& writer, Rows<NewAttributes> rows, uint64_t events) {
  const auto counted = static_cast<uint32_t>(std::min<uint64_t>(events, UINT32_MAX));
  writer.write([&](const Replica& replica, store::Log& log) -> Writer::Records {
    data::Numbering numbering(replica.dataset().names());
    tsl::robin_set<uint32_t> met;
    std::vector<Popularity::Item> items;
    for (size_t row = 0; row < rows.count; ++row) {
      at_row(row, [&] {
        const NewAttributes given = rows.at(row);
        const uint32_t item = numbering.number_of(data::kItems, given.id, "id");
        if (!met.insert(item).second) fail(RECSYS_INVALID_DATA, "id", R"(the item "{}" comes twice)", given.id);
        items.push_back(within_bounds(parse_row(data::ItemId{item}, given.json), counted));
      });
    }
    // What the last imported model brought must stay known, for the next to take away.
    Json text = retire_popularity(replica, log);
    text.update({{"events", counted}, {"total", true}});
    return {new_names_record(numbering), popularity_record(items, text)};
  });
}

}  // namespace recsys::engine
