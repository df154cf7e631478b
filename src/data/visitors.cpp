#include "data/visitors.hpp"

namespace recsys::data {

std::vector<Visitor> visitors_of(const Snapshot& data) {
  std::vector<Visitor> visitors;
  visitors.reserve(data.count(kUsers));
  for (uint32_t user = 0; user < data.count(kUsers); ++user) {
    if (!data.is_retired(kUsers, user)) visitors.push_back({.user = UserId{user}});
  }
  for (uint32_t session = 0; session < data.count(kSessions); ++session) {
    if (data.is_retired(kSessions, session)) continue;
    if (data.first_user(SessionId{session}) == UserId::kNone) visitors.push_back({.session = SessionId{session}});
  }
  return visitors;
}

}  // namespace recsys::data
