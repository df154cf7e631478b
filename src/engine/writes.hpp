#pragma once

#include <string_view>

#include "base/function_ref.hpp"
#include "data/intake.hpp"
#include "engine/writer.hpp"

/// The writes that take one transaction. Each is all or nothing.
namespace recsys::engine {

/// A host's array, read an element at a time.
template <class Row>
struct Rows {
  size_t count;
  FunctionRef<Row(size_t)> at;
};

struct NewAttributes {
  std::string_view id;
  std::string_view json;
};

/// Returns how many were skipped as replays.
uint64_t add_events(Writer& writer, Rows<data::NewEvent> events);

/// `space` is the items or the users.
void put_attributes(Writer& writer, data::Space space, Rows<NewAttributes> rows);

/// Changes settings and options, as recsys_configure documents.
void configure(Writer& writer, const Json& changes);

/// Refuses to add more events than their numbers can tell apart.
void check_room(const data::Snapshot& data, uint64_t more_events);

}  // namespace recsys::engine
