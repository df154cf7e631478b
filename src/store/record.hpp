#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace recsys::store {

/// Part of the file format; docs/file-format.md gives the content of each.
enum class Kind : int64_t {
  kEvents = 1,
  kItemAttributes = 2,
  kUserAttributes = 3,
  kSettings = 4,
  kMarks = 5,
  kImport = 6,
  kModel = 7,
  kSharedWeights = 8,
  kPersonalWeights = 9,
  kRollback = 10,
  kDrop = 11,
  kRetrain = 12,
  kPersonalIds = 13,
  kErasure = 14,
  kMerge = 15,
  kRemoval = 16,
  kPopularity = 17,
};

/// One change, or one part of a bundle. Names and text lie apart from the numbers, so that they can be erased.
template <class Bytes>
struct BasicRecord {
  operator BasicRecord<std::string_view>() const { return {kind, names, text, numbers}; }

  Kind kind;
  Bytes names;
  Bytes text;
  Bytes numbers;
};

using Record = BasicRecord<std::string>;
using RecordView = BasicRecord<std::string_view>;

}  // namespace recsys::store
