#pragma once

#include <deque>
#include <span>
#include <string_view>

#include "base/function_ref.hpp"
#include "store/weights.hpp"

namespace recsys::store {

/// Writes the tensors that `wanted` names as one safetensors image, in chunks of a few megabytes. Wider elements
/// come first, so that all are aligned. `metadata`, if any, is a JSON object of strings.
void write_image(const Weights& weights, FunctionRef<bool(std::string_view)> wanted,
                 FunctionRef<void(std::string_view)> write_chunk, std::string_view metadata = "");

/// Where a tensor lies in an image.
struct Extent {
  Tensor tensor;  ///< With no memory.
  size_t begin;
  size_t size;
};

/// The tensors of an image that starts with `start`, by name. Refuses a header that is malformed or cut short.
std::map<std::string, Extent> read_extents(std::string_view start);

/// Reads a safetensors image into `weights`, chunk by chunk. The first chunk holds the whole header.
class ImageReader {
 public:
  /// An image that claims to be longer than `most_bytes` is refused before any memory is taken for it.
  explicit ImageReader(Weights& weights, size_t most_bytes = SIZE_MAX) : weights_(weights), most_bytes_(most_bytes) {}

  void read(std::string_view chunk);

  /// Refuses an image that ended early.
  void finish() const;

 private:
  void read_header(std::string_view& chunk);

  Weights& weights_;
  size_t most_bytes_;
  bool has_header_ = false;
  std::deque<std::span<char>> unfilled_;
};

}  // namespace recsys::store
