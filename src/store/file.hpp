#pragma once

#include <optional>
#include <string>

#include "store/sqlite.hpp"

namespace recsys::store {

struct Access {
  bool read_only = false;
  bool create = true;
  double busy_timeout = 5;
};

/// Opens a recsys file, giving a new or empty one its schema. Any other file is refused untouched. With no path, the
/// database lives in memory.
Connection open_file(const std::optional<std::string>& path, const Access& access);

}  // namespace recsys::store
