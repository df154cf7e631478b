#pragma once

#include "support/engine.hpp"

/// The rules as docs/rules.md states them, item by item and with no index.
namespace recsys::test {

/// `attributes` is null for an item that was never put.
bool passes(const Json& filter, const Json& attributes);

/// What "boost" and then "limit_per" make of a whole list. `catalogue` is {ID: ATTRIBUTES}.
Ids arranged(Ids list, const Json& rules, const Json& catalogue);

}  // namespace recsys::test
