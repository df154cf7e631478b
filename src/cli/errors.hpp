#pragma once

#include <stdexcept>

namespace recsys::cli {

// The command line is wrong.
class UsageError : public std::runtime_error {
  using runtime_error::runtime_error;
};

// A file is wrong, or cannot be read or written.
class DataError : public std::runtime_error {
  using runtime_error::runtime_error;
};

// The user stopped the command.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : runtime_error("interrupted; nothing was changed") {}
};

}  // namespace recsys::cli
