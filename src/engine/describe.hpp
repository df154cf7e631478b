#pragma once

#include "engine/writer.hpp"

namespace recsys::engine {

/// recsys_describe documents the result.
Json describe(Writer& writer);

}  // namespace recsys::engine
