#pragma once

#include <string_view>

#include "base/function_ref.hpp"
#include "base/json.hpp"

namespace recsys::data {

/// Calls `visit(term)` for what a flat object of attributes says, perhaps with repeats. A term is an attribute's name
/// with a word of its string, an element of its list, its boolean, or the rough size of its number. Of a long text or
/// list, only the start counts. Models store terms, so their spelling is part of the file format.
void for_each_term(const Json& attributes, FunctionRef<void(std::string_view)> visit);

}  // namespace recsys::data
