#pragma once

#include <cstddef>
#include <cstdint>

/// The inner loops of the searches: dot products of queries with many vectors, both as 8-bit codes.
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
/// many. It stops after the block that brings them to `enough`, and moves `begin` to where it stopped. `begin` is a
/// multiple of kBlockVectors, the last block is scanned whole, and `positions` has room for `enough` and a block more.
size_t scan_codes(const CodeScan& scan, size_t& begin, size_t end, float threshold, size_t enough, uint32_t* positions);

/// Centres are compared in groups of so many.
inline constexpr size_t kCentreGroup = 4;

/// Vectors to choose among. They are coded as queries are, one after another, and all to one scale.
struct CodedCentres {
  const int8_t* codes;
  const int32_t* offsets;  ///< One for each centre, added to its dot products.
  size_t count;            ///< A multiple of kCentreGroup.
  size_t dims;
};

/// For each vector of one block, the first centre with which it has the greatest dot product.
void nearest_centres(const uint8_t* block, const CodedCentres& centres, uint32_t* nearest);

}  // namespace recsys::compute
