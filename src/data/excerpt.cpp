#include "data/excerpt.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace recsys::data {

NewEvent as_given(const Snapshot& source, EventIndex index) {
  const Event& event = source.event(index);
  NewEvent given{.type = source.name(event.type)};
  const bool came_with_user = event.user != UserId::kNone && !event.has(Event::kInheritsUser);
  const UserId user = came_with_user || source.is_cut(event.session) ? source.user_of(event) : UserId::kNone;
  if (user != UserId::kNone) given.user = source.name(user);
  if (event.session != SessionId::kNone && !source.is_nameless(kSessions, number(event.session))) {
    given.session = source.name(event.session);
  }
  if (event.item != ItemId::kNone) given.item = source.name(event.item);
  if (event.time != kUntimed) given.time = event.time;
  if (event.has(Event::kHasValue)) given.value = source.value(index);
  if (event.has(Event::kHasRating)) given.rating = source.rating(index);
  if (event.has(Event::kHasText)) given.text = source.text(index);
  if (event.has(Event::kHasContext)) given.context = source.context(index);
  return given;
}

Excerpt::Excerpt(const Settings& settings) { dataset_.configure(settings.to_json()); }

void Excerpt::add_events(const Snapshot& source, FunctionRef<bool(EventIndex)> is_wanted) {
  constexpr size_t kEventsAtOnce = 65536;
  for (size_t first = 0; first < source.event_count(); first += kEventsAtOnce) {
    Intake intake(dataset_.names(), dataset_.current().settings(), {.now_by_default = false, .any_rating = true});
    for (EventIndex index = first; index < std::min<size_t>(first + kEventsAtOnce, source.event_count()); ++index) {
      if (is_wanted(index) && !source.is_erased(index)) intake.add(as_given(source, index));
    }
    for (const EventBlock& block : intake.finish()) dataset_.add_events(block);
  }
}

void Excerpt::add_attributes(const Snapshot& source) {
  for (const Space space : {kItems, kUsers}) {
    std::vector<std::pair<std::string_view, const Json*>> rows;
    for (uint32_t i = 0; i < source.count(space); ++i) {
      if (const Json* attributes = source.attributes(space, i)) rows.emplace_back(source.name(space, i), attributes);
    }
    // Numbers break ties between scores, and the source's own order may come from events that were left out.
    std::ranges::sort(rows);

    Numbering numbering(dataset_.names());
    for (const auto& row : rows) numbering.number_of(space, row.first, "id");
    dataset_.add_names(numbering.take_new_names());
    for (const auto& [name, attributes] : rows) dataset_.put(space, dataset_.names()[space].find(name), *attributes);
  }
}

}  // namespace recsys::data
