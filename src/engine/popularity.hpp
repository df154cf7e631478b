#pragma once

#include "data/popularity.hpp"
#include "engine/writes.hpp"

/// Popularity on its way from one engine to another, with an exported model or by itself.
namespace recsys::engine {

data::Popularity::Item popularity_of(const data::Snapshot& data, data::ItemId item);

/// The same as a row of a scan.
Json popularity_row(const data::Snapshot& data, data::ItemId item);

/// With counts that agree with each other and with `events`, and leave room for the engine's own events.
data::Popularity::Item within_bounds(data::Popularity::Item item, uint32_t events);

store::Record popularity_record(std::span<const data::Popularity::Item> items, const Json& text);

/// Empties the record of popularity that is in force, for a write that brings another, and returns its JSON.
Json retire_popularity(const Replica& replica, store::Log& log);

/// recsys_put_popularity documents this.
void put_popularity(Writer& writer, Rows<NewAttributes> rows, uint64_t events);

}  // namespace recsys::engine
