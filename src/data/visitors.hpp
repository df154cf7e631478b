#pragma once

#include <vector>

#include "data/history.hpp"

namespace recsys::data {

/// The users, and then the sessions that have none.
std::vector<Visitor> visitors_of(const Snapshot& data);

}  // namespace recsys::data
