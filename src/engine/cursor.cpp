#include "engine/cursor.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "conventions/json_string.hpp"
#include "data/excerpt.hpp"
#include "data/visitors.hpp"
#include "engine/popularity.hpp"

namespace recsys::engine {
namespace {

/// Events are many, and building a tree for each would take most of a scan's time.
void append_event(const data::NewEvent& event, std::string& out) {
  out += R"({"type":)";
  append_json_string(out, *event.type);
  for (const auto& [key, text] : {std::pair(R"(,"user":)", event.user),
                                  {R"(,"session":)", event.session},
                                  {R"(,"item":)", event.item},
                                  {R"(,"text":)", event.text}}) {
    if (text) append_json_string(out += key, *text);
  }
  for (const auto& [key, number] :
       {std::pair(R"(,"time":)", event.time), {R"(,"value":)", event.value}, {R"(,"rating":)", event.rating}}) {
    if (!number) continue;
    const std::string digits = fmt::to_string(*number);
    // Some readers would take a whole number for another type.
    out.append(key).append(digits).append(
        std::ranges::any_of(digits, [](char c) { return c == '.' || c == 'e'; }) ? "" : ".0");
  }
  if (event.context) out.append(R"(,"context":)").append(Json::parse(*event.context).dump());
  out += '}';
}

}  // namespace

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

std::string Cursor::next(uint64_t count) {
  std::string rows = "[";
  size_t position = position_;
  for (const size_t last = end(); position < last && count > 0; ++position) {
    if (!append_row(chosen_ ? (*chosen_)[position] : position, rows)) continue;
    rows += ',';
    --count;
  }
  if (rows.ends_with(',')) rows.pop_back();
  rows += ']';
  position_ = position;
  return rows;
}

size_t Cursor::end() const {
  if (chosen_) return chosen_->size();
  if (what_ == kEvents) return data_.event_count();
  return what_ == kLikes ? visitors_.size() : data_.count(what_ == kUsers ? data::kUsers : data::kItems);
}

bool Cursor::append_row(uint32_t number, std::string& rows) {
  const auto append = [&](const Json& row) {
    if (!row.is_null()) rows += row.dump();
    return !row.is_null();
  };
  switch (what_) {
    case kEvents:
      if (!data_.is_erased(number)) append_event(data::as_given(data_, number), rows);
      return !data_.is_erased(number);
    case kItems:
      return data_.in_catalogue(data::ItemId{number}) && append(attribute_row(data::kItems, number));
    case kUsers:
      return !data_.is_retired(data::kUsers, number) && append(attribute_row(data::kUsers, number));
    case kLikes:
      return append(likes_row(visitors_[number]));
    default:
      return append(popularity_row(data_, data::ItemId{number}));
  }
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
