#include "data/intake.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "data/attributes.hpp"

namespace recsys::data {
namespace {

/// A block stays small enough to be unpacked within the CPU's cache.
constexpr size_t kMostEventsInBlock = 16384;
constexpr size_t kMostTextInBlock = size_t{4} << 20;

}  // namespace

void check_time(double time, recsys_status status) {
  constexpr double kYear1 = -62135596800;
  constexpr double kYear10000 = 253402300800;
  if (std::isfinite(time) && time >= kYear1 && time < kYear10000) return;
  fail(status, "time", "time must be Unix seconds in the years 1 to 9999, not {}{}", time,
       std::isfinite(time) && time > 0 ? "; if that is milliseconds, divide it by 1000" : "");
}

void check_rating(double rating, const RatingScale& scale) {
  if (scale.holds(rating)) return;
  fail(RECSYS_INVALID_DATA, "rating",
       "the rating {} is outside the scale of {} to {}. To change the scale, configure {{\"rating_scale\": [lowest, "
       "highest]}}",
       rating, scale.lowest, scale.highest);
}

void Intake::add(const NewEvent& event) {
  Event& checked = block_.events.emplace_back();
  add_ids(event, checked);
  add_time(event, checked);
  add_amounts(event, checked);
  add_words(event, checked);
  if (block_.events.size() == kMostEventsInBlock || block_.text.size() >= kMostTextInBlock) close_block();
}

std::vector<EventBlock> Intake::finish() {
  if (!block_.events.empty()) close_block();
  return std::move(blocks_);
}

inline void Intake::add_ids(const NewEvent& given, Event& event) {
  const std::string_view type = given.type.value_or(given.rating ? "rate" : "view");
  if (!given.user && !given.session) fail(RECSYS_INVALID_DATA, "user", "an event needs a user or a session");
  if (!given.item && type != "search")
    fail(RECSYS_INVALID_DATA, "item", "an event needs an item, unless it is a search");
  if (given.user) event.user = UserId{numbering_.number_of(kUsers, *given.user, "user")};
  if (given.session) event.session = SessionId{numbering_.number_of(kSessions, *given.session, "session")};
  if (given.item) event.item = ItemId{numbering_.number_of(kItems, *given.item, "item")};

  const uint32_t type_number = numbering_.number_of(kTypes, type, "type");
  if (type_number >= type_is_checked_.size()) type_is_checked_.resize(type_number + 1);
  if (!type_is_checked_[type_number]) {
    settings_.type(type);
    type_is_checked_[type_number] = true;
  }
  event.type = static_cast<TypeId>(type_number);
}

inline void Intake::add_time(const NewEvent& given, Event& event) const {
  if (!given.time) {
    event.time = policy_.now_by_default && !given.untimed ? now_ : kUntimed;
    return;
  }
  if (given.untimed) fail(RECSYS_INVALID_DATA, "time", "an event cannot both have a time and be untimed");
  check_time(*given.time, RECSYS_INVALID_DATA);
  event.time = *given.time;
  if (event.time > now_ + kSecondsPerDay) event.flags |= Event::kFuture;
}

inline void Intake::add_amounts(const NewEvent& given, Event& event) {
  if (given.value) {
    if (!std::isfinite(*given.value) || *given.value < 0) {
      fail(RECSYS_INVALID_DATA, "value", "value must be a finite number that is not negative, not {}", *given.value);
    }
    block_.values.push_back(*given.value);
    event.flags |= Event::kHasValue;
  }
  if (given.rating) {
    if (!std::isfinite(*given.rating)) {
      fail(RECSYS_INVALID_DATA, "rating", "rating must be a finite number, not {}", *given.rating);
    }
    if (!policy_.any_rating) check_rating(*given.rating, settings_.rating_scale);
    block_.ratings.push_back(*given.rating);
    event.flags |= Event::kHasRating;
  }
}

inline void Intake::add_words(const NewEvent& given, Event& event) {
  if (given.text) {
    check_text(*given.text, "text", RECSYS_INVALID_DATA);
    push_string(block_.text, *given.text);
    event.flags |= Event::kHasText;
  }
  if (given.context) {
    push_string(block_.text, parse_attributes(*given.context, "context", RECSYS_INVALID_DATA).dump());
    event.flags |= Event::kHasContext;
  }
}

void Intake::close_block() {
  block_.names = numbering_.take_new_names();
  blocks_.push_back(std::exchange(block_, {}));
}

}  // namespace recsys::data
