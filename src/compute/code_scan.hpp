#pragma once

#include <cstddef>
#include <cstdint>

/// The inner loop of the exact search: dot products of one query with many vectors, both as 8-bit codes.
namespace recsys::compute {

/// Vectors are stored in blocks. A block holds 4 codes of its first vector, 4 of its second and so on, and then the
/// next 4 of each. So each lane of a register follows one vector, no sum runs across lanes, and the scan reads straight
/// on.
inline constexpr size_t kBlockVectors = 64;
inline constexpr size_t kCodeGroup = 4;
/// Stored codes are unsigned, as the instructions want: the signed code plus this.
inline constexpr int kCodeBias = 128;
inline constexpr int kMaxCode = 127;

/// Where the code of dimension `dim` of the vector at `position` lies. `dims` is a multiple of kCodeGroup.
constexpr size_t code_offset(size_t position, size_t dim, size_t dims) {
  return position / kBlockVectors * kBlockVectors * dims + dim / kCodeGroup * kCodeGroup * kBlockVectors +
         position % kBlockVectors * kCodeGroup + dim % kCodeGroup;
}

/// The largest magnitude of a query's code. Without VNNI, 8 bits on both sides would saturate.
int max_query_code();

struct CodeScan {
  const uint8_t* codes;
  const float* scales;  ///< One for each vector.
  const int8_t* query;
  size_t dims;
  int32_t offset;  ///< Added to each dot product of the stored codes with the query.
};

/// Lists the positions in [begin, end) where (dot product + offset) * scale is at least `threshold`, and returns how
/// many. Both ends are multiples of kBlockVectors, and `positions` has room for the whole range.
size_t scan_codes(const CodeScan& scan, size_t begin, size_t end, float threshold, uint32_t* positions);

}  // namespace recsys::compute
