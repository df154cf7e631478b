#pragma once

#include <span>

#include "serve/question.hpp"

namespace recsys::serve {

/// Gives each pick of a list its reasons: the items behind it, its boosts, and what the explaining slot's model says.
/// `list` has the same items. The strings last until this thread's next call.
void explain_list(Question& question, std::span<const Found> list, std::span<Pick> picks);

/// The same for predicted ratings, with only what the model says. An item may be none.
void explain_ratings(Question& question, std::span<const data::ItemId> items, std::span<Pick> picks);

}  // namespace recsys::serve
