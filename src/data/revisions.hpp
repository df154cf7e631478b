#pragma once

#include <array>
#include <cstdint>

#include "data/ids.hpp"
#include "data/shared_array.hpp"

namespace recsys::data {

/// A set of numbers that is copied as a SharedArray is. While it is empty, a lookup reads no more than its count.
class SharedSet {
 public:
  bool contains(uint32_t number) const { return count_ != 0 && (words_[number / 64] >> number % 64 & 1) != 0; }
  uint32_t count() const { return count_; }

  /// Returns whether that changed anything.
  bool set(uint32_t number, bool is_in = true) {
    if (contains(number) == is_in) return false;
    words_.edit(number / 64) ^= uint64_t{1} << number % 64;
    is_in ? ++count_ : --count_;
    return true;
  }

  void seal() { words_.seal(); }

 private:
  SharedArray<uint64_t, 512> words_;
  uint32_t count_ = 0;
};

/// What has been taken back. The tables only grow, since older snapshots read them, so each snapshot reads them through
/// its own copy of this. Erasing then costs what is erased, and no number ever changes.
struct Revisions {
  /// Of the users, or of the sessions.
  struct Visitors {
    SharedSet nameless;
    SharedSet retired;                          ///< The nameless, and the users who were merged into another.
    SharedArray<uint32_t, 1024> erased_events;  ///< How many there are in each one's list.
  };

  /// A user and those merged into them are a chain that starts at that user.
  struct Merge {
    UserId into = UserId::kNone;
    UserId next = UserId::kNone;
    EventIndex end = 0;  ///< One past the place among the events of the latest merge into this user.
  };

  void seal() {
    for (Visitors& space : visitors) {
      space.nameless.seal();
      space.retired.seal();
      space.erased_events.seal();
    }
    for (SharedSet* set : {&erased_events, &cut_sessions, &removed_items}) set->seal();
    merges.seal();
  }

  SharedSet erased_events;
  std::array<Visitors, 2> visitors;
  SharedSet cut_sessions;  ///< Those that lost an event that said whose they are.
  SharedArray<Merge, 256> merges;
  bool has_merges = false;
  SharedSet removed_items;
  uint32_t removed_put_items = 0;
};

}  // namespace recsys::data
