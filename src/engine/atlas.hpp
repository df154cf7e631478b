#pragma once

#include <array>
#include <deque>
#include <vector>

#include "data/snapshot.hpp"
#include "store/log.hpp"

namespace recsys::engine {

/// Which record of the file holds each event, each name of a user or a session, and each user's attributes, so that
/// erasing reads only those.
class Atlas {
 public:
  /// A record, and the first numbers that it could give out.
  struct Page {
    store::Address address;
    data::EventIndex first_event;
    std::array<uint32_t, 2> first_name;
  };
  using PageNumber = uint32_t;

  /// Call before the record is applied to `data`.
  void add(store::Address address, const data::Snapshot& data);
  /// The last record has attributes of this user.
  void add_attributes(data::UserId user);

  const Page& operator[](PageNumber page) const { return pages_[page]; }
  PageNumber of_event(data::EventIndex event) const;
  /// The record that gave the name its number.
  PageNumber of_name(data::Space space, uint32_t number) const;
  void gather_attributes(data::UserId user, std::vector<PageNumber>& pages) const;

 private:
  std::deque<Page> pages_;
  data::EventLists attributes_;  ///< The pages of each user.
  uint32_t listed_users_ = 0;
};

}  // namespace recsys::engine
