#pragma once

#include <string>
#include <string_view>

#include "base/function_ref.hpp"

/// Text in any script, through ICU. All of it is valid UTF-8.
namespace recsys::text {

struct Token {
  enum class Kind {
    kWord,   ///< Or a number.
    kPause,  ///< A comma, or another mark that ends a clause.
    kStop,   ///< A mark that ends a sentence, or the end of a line, which has no spelling.
  };

  Kind kind;
  std::string_view spelling;  ///< A part of the text.
  bool is_joined;             ///< It touches the token before it, as most do in Japanese.
};

/// Calls `visit(token)` for each in turn, while it returns true. Symbols, emoji and other marks are passed over.
void for_each_token(std::string_view text, FunctionRef<bool(const Token&)> visit);

/// Makes spellings that a reader takes for one word equal: NFKC, without case, and with one kind of apostrophe.
void fold(std::string_view spelling, std::string& word);

/// Calls `visit(word)` for each word and number in turn, folded, while it returns true. The view lasts for the call.
void for_each_word(std::string_view text, FunctionRef<bool(std::string_view)> visit);

/// Appends `spelling` as it is written at the start of a sentence.
void append_capitalised(std::string_view spelling, std::string& text);

}  // namespace recsys::text
