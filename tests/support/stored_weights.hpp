#pragma once

#include <string>

#include "store/sqlite.hpp"

namespace recsys::test {

/// The bytes of every model that the file at `path` stores.
inline std::string stored_weights(const std::string& path) {
  std::string bytes;
  store::Connection(path).each_row("SELECT names || numbers FROM parts ORDER BY position", {},
                                   [&](store::Connection::Row row) { bytes += row.bytes(0); });
  return bytes;
}

}  // namespace recsys::test
