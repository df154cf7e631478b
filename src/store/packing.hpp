#pragma once

#include "data/event.hpp"
#include "store/record.hpp"

namespace recsys::store {

/// Packs the numbers by column, each in as few bytes as the column needs.
Record pack(data::EventBlock block);

/// Fills `block`, whose memory is used again.
void unpack(RecordView record, data::EventBlock& block);

}  // namespace recsys::store
