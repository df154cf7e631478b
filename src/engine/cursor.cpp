#include "engine/cursor.hpp"

#include <nlohmann/json.hpp>

#include "data/excerpt.hpp"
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
      if (!data_.is_erased(row)) rows.push_back(event_row(row));
    } else if (space_ == data::kUsers ? !data_.is_retired(data::kUsers, row) : data_.in_catalogue(data::ItemId{row})) {
      rows.push_back(attribute_row(row));
    }
  }
  position_ = position;
  return rows;
}

Json Cursor::event_row(data::EventIndex index) const {
  const data::NewEvent event = data::as_given(data_, index);
  Json row{{"type", *event.type}};
  for (const auto& [key, text] :
       {std::pair("user", event.user), {"session", event.session}, {"item", event.item}, {"text", event.text}}) {
    if (text) row[key] = *text;
  }
  for (const auto& [key, number] : {std::pair("time", event.time), {"value", event.value}, {"rating", event.rating}}) {
    if (number) row[key] = *number;
  }
  if (event.context) row["context"] = Json::parse(*event.context);
  return row;
}

Json Cursor::attribute_row(uint32_t number) const {
  const Json* const attributes = data_.attributes(*space_, number);
  Json row{{"id", data_.name(*space_, number)}, {"attributes", attributes != nullptr ? *attributes : Json::object()}};
  if (space_ == data::kItems) return row;
  for (auto other = data_.next_merged(data::UserId{number}); other != data::UserId::kNone;
       other = data_.next_merged(other)) {
    row["merged"].push_back(data_.name(other));
  }
  return row;
}

}  // namespace recsys::engine
