#pragma once

#include <string>
#include <string_view>

#include "engine/writes.hpp"

/// Carrying a model from one engine to another. recsys_export_model and recsys_import_model document these.
namespace recsys::engine {

std::string export_model(Writer& writer, const Json& options);
Json import_model(Writer& writer, const Json& options, std::string_view bytes);

/// recsys_als_store.
Json store_als(Writer& writer, const Json& options, const Json& plan, Ids items, std::span<const float> vectors);

}  // namespace recsys::engine
