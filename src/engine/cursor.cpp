#include "engine/cursor.hpp"

#include <nlohmann/json.hpp>

#include "data/history.hpp"

namespace recsys::engine {

Cursor::Cursor(data::Snapshot data, const Json& options) : data_(std::move(data)) {
  const size_t what = choose(options.value("what", Json("events")), "what", {"events", "items", "users"});
  if (what != 0) space_ = what == 1 ? data::kItems : data::kUsers;
  const char* const selector = space_ ? "id" : "user";
  check_keys(options, "scan option", {"what", selector});
  if (!options.contains(selector)) return;

  const std::string name = name_from(options[selector], selector);
  const uint32_t found =
      space_ == data::kItems ? number(data_.find<data::ItemId>(name)) : number(data_.find<data::UserId>(name));
  chosen_.emplace();
  if (found == data::NameTable::kMissing) return;
  if (space_) {
    chosen_->push_back(found);
  } else {
    data::History history;
    history.load(data_, {.user = data::UserId{found}});
    const auto events = history.events_by_time();
    chosen_->assign(events.begin(), events.end());
  }
}

Json Cursor::next(uint64_t count) {
  const size_t end = chosen_ ? chosen_->size() : space_ ? data_.count(*space_) : data_.event_count();
  Json rows = Json::array();
  size_t position = position_;
  for (; position < end && rows.size() < count; ++position) {
    const uint32_t row = chosen_ ? (*chosen_)[position] : position;
    if (!space_) {
      rows.push_back(event_row(row));
    } else if (space_ == data::kUsers || data_.in_catalogue(data::ItemId{row})) {
      rows.push_back(attribute_row(row));
    }
  }
  position_ = position;
  return rows;
}

Json Cursor::event_row(data::EventIndex index) const {
  using data::Event;
  const Event& event = data_.event(index);
  Json row{{"type", data_.name(event.type)}};
  if (event.user != data::UserId::kNone && !event.has(Event::kInheritsUser)) row["user"] = data_.name(event.user);
  if (event.session != data::SessionId::kNone) row["session"] = data_.name(event.session);
  if (event.item != data::ItemId::kNone) row["item"] = data_.name(event.item);
  if (event.time != data::kUntimed) row["time"] = event.time;
  if (event.has(Event::kHasValue)) row["value"] = data_.value(index);
  if (event.has(Event::kHasRating)) row["rating"] = data_.rating(index);
  if (event.has(Event::kHasText)) row["text"] = data_.text(index);
  if (event.has(Event::kHasContext)) row["context"] = Json::parse(data_.context(index));
  return row;
}

Json Cursor::attribute_row(uint32_t number) const {
  const Json* const attributes = data_.attributes(*space_, number);
  return {{"id", data_.name(*space_, number)}, {"attributes", attributes != nullptr ? *attributes : Json::object()}};
}

}  // namespace recsys::engine
