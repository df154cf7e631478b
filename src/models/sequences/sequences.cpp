#include "models/sequences/sequences.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "data/visitors.hpp"

namespace recsys::models {
namespace {

using data::Event;
using data::ItemId;
using data::SessionId;

/// Calls `visit(event)` for the events that belong in sequences, oldest first.
template <class Visit>
void for_each_step(data::History& history, Visit visit) {
  const data::Snapshot& data = history.snapshot();
  for (const data::EventIndex index : history.events_by_time()) {
    const Event& event = data.event(index);
    if (event.time != data::kUntimed && data.is_liking(event, index) && history.likes(event.item)) visit(event);
  }
}

/// Sequences as they are met, in the engine's item numbers.
class Finds {
 public:
  struct Find {
    double time;
    size_t first;
    size_t count;
  };

  void add(data::History& history) {
    events_.clear();
    for_each_step(history, [&](const Event& event) { events_.push_back(event); });
    if (!std::ranges::is_sorted(events_, {}, &Event::session)) std::ranges::stable_sort(events_, {}, &Event::session);
    for (std::span<const Event> rest = events_; !rest.empty();) {
      const auto one = std::ranges::equal_range(rest, rest[0].session, {}, &Event::session);
      rest = rest.subspan(one.size());
      if (one.size() < 2) continue;
      finds.push_back({one.front().time, items.size(), one.size()});
      for (const Event& event : one) items.push_back(event.item);
    }
  }

  std::vector<Find> finds;
  std::vector<ItemId> items;

 private:
  std::vector<Event> events_;
};

[[noreturn]] void refuse(const Training& training) {
  training.likes();  // Where nothing is liked, that is the plainer fault.
  fail(RECSYS_UNSUITABLE_DATA, "time",
       R"({} learns from the order of events, and this data has no order: no session or user has two liked events )"
       R"(with a time. Import the events with their times, or try "als")",
       training.model);
}

}  // namespace

Sequences Sequences::from(const Training& training) {
  const data::Snapshot& data = training.data;
  training.progress("reading events", 0);
  training.need_memory(32.0 * data.kept_event_count(), "raise the limit");
  Finds all;
  data::History history;
  for (const data::Visitor visitor : data::visitors_of(data)) {
    history.load(data, visitor);
    all.add(history);
  }
  if (all.finds.empty()) refuse(training);
  std::ranges::stable_sort(all.finds, {}, &Finds::Find::time);

  std::vector<data::Row> rows(data.count(data::kItems), data::kNoRow);
  std::vector<ItemId> ids;
  data::Sparse steps;
  steps.columns.reserve(all.items.size());
  for (const Finds::Find& find : all.finds) {
    for (const ItemId item : std::span(all.items).subspan(find.first, find.count)) {
      if (rows[number(item)] == data::kNoRow) {
        rows[number(item)] = ids.size();
        ids.push_back(item);
      }
      steps.columns.push_back(rows[number(item)]);
    }
    steps.end_row();
  }
  steps.cols = ids.size();
  return {data::RowMap(std::move(ids)), std::move(steps)};
}

void current_sequence(data::History& history, const data::RowMap<ItemId>& known, std::vector<data::Row>& rows) {
  const SessionId named = history.visitor().session;
  SessionId session = SessionId::kNone;
  for_each_step(history, [&](const Event& event) {
    if (named == SessionId::kNone || session != named) session = event.session;
  });
  rows.clear();
  const auto add = [&](ItemId item) {
    if (known.row(item) != data::kNoRow) rows.push_back(known.row(item));
  };
  for_each_step(history, [&](const Event& event) {
    if (event.session == session) add(event.item);
  });
  for (const ItemId item : history.extra()) {
    if (history.likes(item)) add(item);
  }
}

}  // namespace recsys::models
