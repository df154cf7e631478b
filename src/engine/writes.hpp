#pragma once

#include <array>
#include <string_view>

#include "base/error.hpp"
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

/// Calls `visit(event)` for each. Among millions of names, a lookup is two waits for memory. So the names of a few
/// events are first looked up in a loop that does nothing else, where those waits overlap.
template <class Visit>
void for_each_event(Rows<data::NewEvent> events, const data::Names& names, Visit visit) {
  std::array<data::NewEvent, 32> buffer;
  for (size_t first = 0; first < events.count; first += buffer.size()) {
    const std::span group(buffer.data(), std::min(buffer.size(), events.count - first));
    for (size_t i = 0; i < group.size(); ++i) at_row(first + i, [&] { group[i] = events.at(first + i); });
    const auto fetch = [&](data::Space space, auto name) {
      constexpr size_t kNamesInCache = 32768;
      if (names[space].size() < kNamesInCache) return;
      for (const data::NewEvent& event : group) names[space].find((event.*name).value_or(""));
    };
    fetch(data::kUsers, &data::NewEvent::user);
    fetch(data::kSessions, &data::NewEvent::session);
    fetch(data::kItems, &data::NewEvent::item);
    for (size_t i = 0; i < group.size(); ++i) at_row(first + i, [&] { visit(group[i]); });
  }
}

struct NewAttributes {
  std::string_view id;
  std::string_view json;
};

using Ids = std::span<const char* const>;

/// Refuses a list that holds a null, or anything else that is no id.
void check_ids(Ids ids, std::string_view key);

/// Returns how many were skipped.
uint64_t add_events(Writer& writer, Rows<data::NewEvent> events);

/// `space` is the items or the users.
void put_attributes(Writer& writer, data::Space space, Rows<NewAttributes> rows);

/// Gathers rows of checked attributes into records, each with the names that `numbering` has new.
class AttributeRecords {
 public:
  AttributeRecords(data::Space space, data::Numbering& numbering) : space_(space), numbering_(numbering) {}

  void add(uint32_t number, const Json& changes);
  Writer::Records finish();

 private:
  void close_record();

  data::Space space_;
  data::Numbering& numbering_;
  std::string text_;
  Writer::Records records_;
};

/// Each also brings the names that `numbering` has new. The second does nothing else.
store::Record removal_record(data::Numbering& numbering, std::vector<uint32_t> items);
inline store::Record new_names_record(data::Numbering& numbering) { return removal_record(numbering, {}); }

/// recsys_remove_items and recsys_merge_users document these.
Json remove_items(Writer& writer, Ids items);
Json merge_users(Writer& writer, Ids users, std::string_view into);

/// Changes settings and options, as recsys_configure documents.
void configure(Writer& writer, const Json& changes);

/// Refuses to add more events than their numbers can tell apart.
void check_room(const data::Snapshot& data, uint64_t more_events);

}  // namespace recsys::engine
