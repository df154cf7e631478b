#pragma once

#include <string>
#include <string_view>

#include "engine/writer.hpp"

/// Carrying a model from one engine to another. recsys_export_model and recsys_import_model document these.
namespace recsys::engine {

std::string export_model(Writer& writer, const Json& options);
Json import_model(Writer& writer, const Json& options, std::string_view bytes);

}  // namespace recsys::engine
