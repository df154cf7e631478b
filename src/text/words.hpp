#pragma once

#include <string_view>

#include "base/function_ref.hpp"

/// Text in any script, through ICU. All of it is valid UTF-8.
namespace recsys::text {

/// Calls `visit(word)` for each word and number in turn, while it returns true. Words are folded (NFKC, without case),
/// so that spellings which a reader takes for one are equal. The view lasts for the call.
void for_each_word(std::string_view text, FunctionRef<bool(std::string_view)> visit);

}  // namespace recsys::text
