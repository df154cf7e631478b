#pragma once

#include <optional>
#include <span>
#include <string>

#include "store/sqlite.hpp"

namespace recsys::store {

inline constexpr size_t kPageBytes = 16384;

/// Carries a file from one format to the next, in SQL. The first makes format 1 out of nothing.
using Migration = std::string_view;

/// All there are, so their number is the present format.
std::span<const Migration> migrations();

struct Access {
  bool read_only = false;
  bool create = true;
  double busy_timeout = 5;
};

/// Opens a recsys file, and takes a new, empty or older one through the `steps` that it lacks, all or none. Any other
/// file is refused untouched. With no path, the database lives in memory.
Connection open_file(const std::optional<std::string>& path, const Access& access,
                     std::span<const Migration> steps = migrations());

}  // namespace recsys::store
