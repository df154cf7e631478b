#pragma once

#include "engine/maintenance.hpp"

namespace recsys::engine {

/// recsys_describe documents the result.
Json describe(Writer& writer, const Maintenance& maintenance);

}  // namespace recsys::engine
