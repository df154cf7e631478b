#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace recsys::cli {

// Markup. Anything else that goes into a page is text, and is escaped on its way in.
struct Html {
  void operator+=(const Html& more) { markup += more.markup; }

  std::string markup;
};

// `text` as it may stand between tags, or in an attribute between quotes.
std::string escaped(std::string_view text);

template <class Value>
auto embedded(const Value& value) {
  if constexpr (std::is_same_v<Value, Html>) {
    return value.markup;
  } else if constexpr (std::is_arithmetic_v<Value>) {
    return value;
  } else {
    return escaped(value);
  }
}

// Fills the holes of a literal with markup, numbers and text.
template <class... Values>
Html html(fmt::format_string<decltype(embedded(std::declval<const Values&>()))...> pattern, const Values&... values) {
  return {fmt::format(pattern, embedded(values)...)};
}

}  // namespace recsys::cli
