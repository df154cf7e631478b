#pragma once

#include <string>
#include <string_view>

namespace recsys::cli {

// `text` on one line, and with nothing that a terminal would obey: control characters are spelt out as \u001b.
std::string printable(std::string_view text);

}  // namespace recsys::cli
