#pragma once

#include <atomic>
#include <memory_resource>

#include "data/event.hpp"
#include "data/event_lists.hpp"
#include "data/name_table.hpp"
#include "data/stable_array.hpp"

namespace recsys::data {

using Names = PerSpace<NameTable>;

/// Everything in memory that only grows. Every snapshot shares it, and sees the prefix that existed when it was taken.
struct Tables {
  struct Session {
    std::atomic<EventIndex> claimed_after;  ///< One past its first event that had a user; 0 if there is none yet.
    UserId latest_user;                     ///< For the writer, once claimed.
  };

  Names names;
  StableArray<Session> sessions;

  StableArray<Event> events;
  /// By event, for those whose flags say so.
  StableArray<double> values;
  StableArray<double> ratings;
  StableArray<const char*> texts;
  StableArray<const char*> contexts;
  std::pmr::monotonic_buffer_resource text_arena;

  /// Of the users, and of the sessions.
  std::array<EventLists, 2> lists;
};

}  // namespace recsys::data
