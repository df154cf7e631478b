#pragma once

#include "engine/writes.hpp"

/// The writes that erase.
namespace recsys::engine {

/// recsys_forget_users documents this.
Json forget_users(Writer& writer, Ids users);

/// Enforces "retain_days" in short transactions, unless this engine has done so for today or is read-only. It also
/// erases the ids of which nothing is left.
void expire_events(Writer& writer, FunctionRef<bool()> must_stop = [] { return false; });

}  // namespace recsys::engine
