#pragma once

#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "data/event.hpp"
#include "data/numbering.hpp"
#include "data/settings.hpp"

namespace recsys::data {

/// An event as a host gives it, before any check. recsys_event documents the fields.
struct NewEvent {
  using Text = std::optional<std::string_view>;

  Text user, session, item, type, text, context, source;
  uint64_t sequence = 0;
  std::optional<double> time, value, rating;
  bool untimed = false;
};

/// Checks the events of one write, and turns them into blocks.
class Intake {
 public:
  struct Policy {
    bool now_by_default = true;  ///< Otherwise an event with no time is untimed.
    bool any_rating = false;     ///< The rating scale is yet to be taken from the data.
  };

  Intake(const Names& known, const Settings& settings, Policy policy)
      : numbering_(known), settings_(settings), policy_(policy) {}

  /// The event's strings must outlive this. After an exception, it must be thrown away.
  void add(const NewEvent& event);

  std::vector<EventBlock> finish();

 private:
  void add_ids(const NewEvent& given, Event& event);
  void add_time(const NewEvent& given, Event& event) const;
  void add_amounts(const NewEvent& given, Event& event);
  void add_words(const NewEvent& given, Event& event);
  void close_block();

  Numbering numbering_;
  const Settings& settings_;
  Policy policy_;
  double now_ = unix_now();
  std::vector<bool> type_is_checked_;
  EventBlock block_;
  std::vector<EventBlock> blocks_;
};

/// Refuses a time that is not Unix seconds in the years 1 to 9999.
void check_time(double time, recsys_status status);

/// Refuses a rating outside the scale, saying how to change the scale.
void check_rating(double rating, const RatingScale& scale);

}  // namespace recsys::data
