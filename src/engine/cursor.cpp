#include "engine/cursor.hpp"

#include <nlohmann/json.hpp>

#include "data/excerpt.hpp"
#include "data/visitors.hpp"
#include "engine/popularity.hpp"

namespace recsys::engine {

Cursor::Cursor(data::Snapshot data, const Json& options) : data_(std::move(data)) {
  what_ = static_cast<What>(
      choose(options.value("what", Json("events")), "what", {"events", "items", "users", "likes", "popularity"}));
  if (what_ == kLikes || what_ == kPopularity) {
    check_keys(options, "scan option", {"what"});
    if (what_ == kLikes) visitors_ = data::visitors_of(data_);
    return;
  }
  const char* const selector = what_ == kEvents ? "user" : "id";
  check_keys(options, "scan option", {"what", selector});
  if (!options.contains(selector)) return;

  const std::string name = name_from(options[selector], selector);
  const uint32_t found =
      what_ == kItems ? number(data_.find<data::ItemId>(name)) : number(data_.find<data::UserId>(name));
  chosen_.emplace();
  if (found == data::NameTable::kMissing) return;
  if (what_ != kEvents) {
    chosen_->push_back(found);
  } else {
    history_.load(data_, {.user = data::UserId{found}});
    const auto events = history_.events_by_time();
    chosen_->assign(events.begin(), events.end());
  }
}

Json Cursor::next(uint64_t count) {
  Json rows = Json::array();
  size_t position = position_;
  for (const size_t last = end(); position < last && rows.size() < count; ++position) {
    if (Json row = row_at(chosen_ ? (*chosen_)[position] : position); !row.is_null()) rows.push_back(std::move(row));
  }
  position_ = position;
  return rows;
}

size_t Cursor::end() const {
  if (chosen_) return chosen_->size();
  if (what_ == kEvents) return data_.event_count();
  return what_ == kLikes ? visitors_.size() : data_.count(what_ == kUsers ? data::kUsers : data::kItems);
}

Json Cursor::row_at(uint32_t number) {
  switch (what_) {
    case kEvents:
      return data_.is_erased(number) ? Json() : event_row(number);
    case kItems:
      return data_.in_catalogue(data::ItemId{number}) ? attribute_row(data::kItems, number) : Json();
    case kUsers:
      return data_.is_retired(data::kUsers, number) ? Json() : attribute_row(data::kUsers, number);
    case kLikes:
      return likes_row(visitors_[number]);
    default:
      return popularity_row(data_, data::ItemId{number});
  }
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

Json Cursor::attribute_row(data::Space space, uint32_t number) const {
  const Json* const attributes = data_.attributes(space, number);
  Json row{{"id", data_.name(space, number)}, {"attributes", attributes != nullptr ? *attributes : Json::object()}};
  if (space == data::kItems) return row;
  for (auto other = data_.next_merged(data::UserId{number}); other != data::UserId::kNone;
       other = data_.next_merged(other)) {
    row["merged"].push_back(data_.name(other));
  }
  return row;
}

Json Cursor::likes_row(data::Visitor visitor) {
  history_.load(data_, visitor);
  Json items;
  Json confidences;
  for (const data::Preference& preference : history_.preferences()) {
    if (!preference.liked()) continue;
    items.push_back(data_.name(preference.item));
    confidences.push_back(preference.confidence);
  }
  return items.empty() ? Json() : Json{{"items", std::move(items)}, {"confidences", std::move(confidences)}};
}

}  // namespace recsys::engine
