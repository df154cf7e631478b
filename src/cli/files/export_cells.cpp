#include "cli/files/export_cells.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "cli/json.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {
namespace {

// Each character that is escaped, and the letter that stands for it. Blanks are escaped only at the end.
constexpr std::string_view kEscaped = "\\\r \t";
constexpr std::string_view kLetters = "\\rst";

}  // namespace

bool looks_like_value(std::string_view text) {
  if (text.empty() || text == "true" || text == "false") return !text.empty();
  if (text.front() != '0' && std::ranges::all_of(text, is_digit)) return true;
  return (is_digit(text.front()) || text.front() == '-' || text.front() == '[') && Json::accept(text);
}

bool needs_escape(std::string_view text) {
  static constexpr auto kOpeners =
      std::to_array<std::string_view>({"=", "+", "-", "@", "'", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"});
  return text.empty() || static_cast<unsigned char>(text.front()) <= ' ' || is_blank(text.back()) ||
         text.find('\r') != std::string_view::npos ||
         std::ranges::any_of(kOpeners, [&](std::string_view opener) { return text.starts_with(opener); });
}

std::string escape(std::string_view text) {
  std::string escaped = "'";
  for (const char& c : text) {
    const std::size_t place = is_blank(c) && &c != &text.back() ? std::string_view::npos : kEscaped.find(c);
    if (place != std::string_view::npos) escaped += '\\';
    escaped += place != std::string_view::npos ? kLetters[place] : c;
  }
  return escaped;
}

std::string unescape(std::string_view text) {
  if (!text.starts_with('\'')) return std::string(text);
  std::string plain;
  for (std::size_t i = 1; i < text.size(); ++i) {
    const std::size_t place =
        text[i] == '\\' && i + 1 < text.size() ? kLetters.find(text[i + 1]) : std::string_view::npos;
    plain += place != std::string_view::npos ? kEscaped[place] : text[i];
    if (place != std::string_view::npos) ++i;
  }
  return plain;
}

void restore(Cell& cell, std::string& storage) {
  if (cell.text.empty()) return;
  cell.kind = looks_like_value(cell.text) ? Cell::Kind::kJson : Cell::Kind::kString;
  if (cell.text.starts_with('\'')) cell.text = storage = unescape(cell.text);
}

}  // namespace recsys::cli
