#include "text/sentences.hpp"

#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "base/per_thread.hpp"

namespace recsys::text {
namespace {

/// Longer runs of letters are addresses, codes or noise.
constexpr size_t kMostWordBytes = 96;

bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

// Each of the next three looks at the start of `text`. Where that is what it handles, it appends what that stands for
// and returns its length; otherwise 0.

size_t read_tag(std::string_view text, std::string& plain) {
  constexpr std::array<std::string_view, 11> kBlocks{"br", "hr", "p", "div", "li", "td", "th", "h1", "h2", "h3", "h4"};
  const size_t name = text.starts_with("</") || text.starts_with("<!") ? 2 : 1;
  if (name >= text.size() || (name == 1 && !is_lower(text[1]) && !is_upper(text[1]))) return 0;
  const size_t end = text.find_first_of("<>", name);
  if (end == std::string_view::npos || text[end] != '>') return 0;
  std::string folded;
  fold(text.substr(name, text.find_first_of(" />", name) - name), folded);
  if (std::ranges::find(kBlocks, folded) != kBlocks.end()) plain += '\n';
  return end + 1;
}

size_t read_reference(std::string_view text, std::string& plain) {
  constexpr size_t kLongest = 12;
  const size_t end = text.substr(0, kLongest).find_first_of("; ");
  if (end == std::string_view::npos || text[end] != ';') return 0;
  const std::string_view name = text.substr(1, end - 1);
  // Of those with names, only the apostrophes can be part of a word in text that is UTF-8 anyway.
  UChar32 character = name == "apos" || name == "rsquo" ? u'\'' : u' ';
  if (name.starts_with('#')) {
    const bool is_hex = name.starts_with("#x") || name.starts_with("#X");
    std::from_chars(name.data() + (is_hex ? 2 : 1), name.data() + name.size(), character, is_hex ? 16 : 10);
  }
  icu::UnicodeString(character).toUTF8String(plain);
  return end + 1;
}

/// Where line breaks were stripped, "end.Start" is left, which Unicode's rules take for one word.
size_t read_crowded_stop(std::string_view text, std::string& plain) {
  if (text.size() < 2 || !is_upper(text[1]) || plain.size() < 2) return 0;
  if (!is_lower(plain.back()) || !is_lower(plain[plain.size() - 2])) return 0;
  plain += ". ";
  return 1;
}

void make_plain(std::string_view text, std::string& plain) {
  plain.clear();
  while (!text.empty()) {
    const char c = text.front();
    const size_t read = c == '<'   ? read_tag(text, plain)
                        : c == '&' ? read_reference(text, plain)
                        : c == '.' ? read_crowded_stop(text, plain)
                                   : 0;
    if (read == 0) plain += c;
    text.remove_prefix(std::max<size_t>(read, 1));
  }
}

struct Workspace {
  std::string plain;
  std::vector<Token> tokens;
};

}  // namespace

void for_each_sentence(std::string_view review, FunctionRef<void(std::span<const Token>, std::string_view)> visit) {
  auto& work = per_thread<Workspace>();
  std::vector<Token>& tokens = work.tokens;
  tokens.clear();
  // ICU takes a character that was cut in two for a symbol.
  make_plain(review.substr(0, kMostReviewBytes), work.plain);
  const auto ends_in = [&](Token::Kind kind) { return !tokens.empty() && tokens.back().kind == kind; };
  const auto end_sentence = [&](std::string_view stop) {
    if (ends_in(Token::Kind::kPause)) tokens.pop_back();
    if (!tokens.empty()) visit(tokens, stop);
    tokens.clear();
  };
  for_each_token(work.plain, [&](const Token& token) {
    if (token.spelling.size() > kMostWordBytes) return true;
    if (token.kind == Token::Kind::kStop) {
      end_sentence(token.spelling);
    } else if (token.kind == Token::Kind::kWord || ends_in(Token::Kind::kWord)) {
      tokens.push_back(token);
    }
    return true;
  });
  end_sentence({});
}

}  // namespace recsys::text
