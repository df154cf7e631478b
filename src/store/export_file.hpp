#pragma once

#include <string>
#include <string_view>

#include "store/weights.hpp"

/// An exported model as bytes: a safetensors image whose last tensor is a checksum of all that comes before.
namespace recsys::store {

std::string seal_export(Weights weights);

/// Refuses what is no export, one of a newer format, and one that is damaged.
Weights open_export(std::string_view bytes);

/// The bytes of a file. One that does not start as an export is refused before it is read.
std::string read_export(const std::string& path);

}  // namespace recsys::store
