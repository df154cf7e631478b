#include "cli/page/html.hpp"

#include "cli/terminal/printable.hpp"

namespace recsys::cli {

std::string escaped(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"'";
  std::string safe;
  for (const char c : printable(text)) {
    safe += kSpecial.find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("&#{};", int{c});
  }
  return safe;
}

}  // namespace recsys::cli
