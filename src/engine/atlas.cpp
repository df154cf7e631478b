#include "engine/atlas.hpp"

namespace recsys::engine {

void Atlas::add(store::Address address, const data::Snapshot& data) {
  pages_.push_back({address, data.event_count(), {data.count(data::kUsers), data.count(data::kSessions)}});
}

void Atlas::add_attributes(data::UserId user) {
  while (listed_users_ <= number(user)) attributes_.add_key(listed_users_++);
  attributes_.append(number(user), pages_.size() - 1);
}

Atlas::PageNumber Atlas::of_event(data::EventIndex event) const {
  return std::ranges::upper_bound(pages_, event, {}, &Page::first_event) - pages_.begin() - 1;
}

Atlas::PageNumber Atlas::of_name(data::Space space, uint32_t number) const {
  const auto first_name = [&](const Page& page) { return page.first_name[space]; };
  return std::ranges::upper_bound(pages_, number, {}, first_name) - pages_.begin() - 1;
}

void Atlas::gather_attributes(data::UserId user, std::vector<PageNumber>& pages) const {
  if (number(user) < listed_users_) attributes_.gather(number(user), pages_.size(), pages);
}

}  // namespace recsys::engine
