#pragma once

#include <recsys_constants.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace recsys {

/// XXH3. It is part of the file format, as the checksum.
uint64_t hash_bytes(std::string_view bytes, uint64_t seed = 0);

/// Refuses, with `status`, text that is not UTF-8. Text past the limit is RECSYS_TOO_LARGE.
void check_text(std::string_view text, std::string_view key, recsys_status status,
                size_t limit = RECSYS_MAX_TEXT_BYTES);

/// As `check_text`, for an id or a name, which is short and never empty.
void check_id(std::string_view id, std::string_view key, recsys_status status);

/// What to tell someone who wrote `unknown`: the nearest of `known` if one is near, or else all of them.
std::string suggest(std::string_view unknown, std::span<const std::string_view> known);

/// Appends `text` to a list of NUL-terminated strings.
inline void push_string(std::string& list, std::string_view text) { list.append(text).push_back('\0'); }

/// Takes the first string off such a list. A list that has run out is a damaged one.
std::string_view pop_string(std::string_view& list);

}  // namespace recsys
