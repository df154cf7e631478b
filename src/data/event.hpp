#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "data/ids.hpp"

namespace recsys::data {

/// The time of an event that has none. It sorts before every real time.
inline constexpr double kUntimed = -std::numeric_limits<double>::infinity();

/// What every event has. Values, ratings and text lie in columns of their own, since most events have none.
struct Event {
  enum Flag : uint16_t {
    // These are part of the file format.
    kHasValue = 1,
    kHasRating = 2,
    kHasText = 4,
    kHasContext = 8,
    kFuture = 16,  ///< Its time lay more than a day ahead when it arrived.
    kErased = 32,  ///< It only holds a place, and its fields mean nothing.
    kLinks = 64,   ///< It is erased, but `user` and `session` still say whose the session's other events are.
    kStoredFlags = 127,
    // These are derived in memory.
    kClaimsSession = 128,  ///< The first with a user in its session: the session's earlier events go to that user.
    kInheritsUser = 256,   ///< It came with no user, and `user` is its session's.
  };

  bool has(Flag flag) const { return (flags & flag) != 0; }

  double time = kUntimed;
  UserId user = UserId::kNone;
  SessionId session = SessionId::kNone;
  ItemId item = ItemId::kNone;
  TypeId type = TypeId::kNone;
  uint16_t flags = 0;
};

inline constexpr Event kErasedEvent{.type = TypeId{0}, .flags = Event::kErased};

/// Stands in the file for the name of a user or a session that was erased. No id holds this byte, since it is not
/// UTF-8. In an import, the engine's number for the name follows in decimal, if the name was not new.
inline constexpr char kErasedName = '\xFF';

enum Space : uint8_t { kUsers, kSessions, kItems, kTypes };
inline constexpr std::array kSpaces{kUsers, kSessions, kItems, kTypes};

template <class T>
using PerSpace = std::array<T, kSpaces.size()>;

/// Checked events on their way to the file, or from it to memory.
struct EventBlock {
  /// The names that these events are the first to use. For each space: its names, then an empty one.
  std::string names;
  std::vector<Event> events;
  /// One entry for each event whose flags say that it has one, in order. In `text`, a context follows its event's text.
  std::vector<double> values;
  std::vector<double> ratings;
  std::string text;
};

}  // namespace recsys::data
