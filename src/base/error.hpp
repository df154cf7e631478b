#pragma once

#include <fmt/core.h>
#include <recsys_constants.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace recsys {

/// The one exception that the library throws on purpose. The C layer turns it into a `recsys_error`.
struct Error : std::runtime_error {
  Error(recsys_status status, std::string_view key, const std::string& message)
      : std::runtime_error(message), status(status), key(key) {}

  recsys_status status;
  std::string key;   ///< The field, option or file at fault.
  int64_t row = -1;  ///< The element of the caller's array at fault.
};

template <class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(recsys_status status, std::string_view key,
                                                 fmt::format_string<Args...> format, Args&&... args) {
  throw Error(status, key, fmt::format(format, std::forward<Args>(args)...));
}

/// Runs `step`, and blames any error on element `row` of the caller's array.
template <class Step>
void at_row(size_t row, Step&& step) {
  try {
    std::forward<Step>(step)();
  } catch (Error& error) {
    error.row = static_cast<int64_t>(row);
    throw;
  }
}

}  // namespace recsys
