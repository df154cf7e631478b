#pragma once

#include <span>

#include "base/function_ref.hpp"
#include "data/event.hpp"
#include "store/record.hpp"

namespace recsys::store {

/// Packs the numbers by column, each in as few bytes as the column needs.
Record pack(data::EventBlock block);

/// For the log, whose records may not grow: this leaves room for a column of flags, which `erase` may call for.
Record pack_with_room(data::EventBlock block);

/// Fills `block`, whose memory is used again.
void unpack(RecordView record, data::EventBlock& block);

/// Erases each event for which `erasure(place)` returns flags: kErased, with or without kLinks. Its numbers become a
/// kept event's, so that no column widens.
void erase(data::EventBlock& block, FunctionRef<uint16_t(size_t)> erasure);

/// Appends numbers that rise, as the length of each run of them and the gap before it.
void push_runs(std::string& bytes, std::span<const uint32_t> numbers);
/// Takes such a list off `bytes`.
void pop_runs(std::string_view& bytes, FunctionRef<void(uint32_t)> visit);

}  // namespace recsys::store
