#pragma once

#include <deque>
#include <span>
#include <string_view>

#include "base/function_ref.hpp"
#include "store/weights.hpp"

namespace recsys::store {

/// Writes the tensors that `wanted` names as one safetensors image, in chunks of a few megabytes.
void write_image(const Weights& weights, FunctionRef<bool(std::string_view)> wanted,
                 FunctionRef<void(std::string_view)> write_chunk);

/// Reads a safetensors image into `weights`, chunk by chunk. The first chunk holds the whole header.
class ImageReader {
 public:
  explicit ImageReader(Weights& weights) : weights_(weights) {}

  void read(std::string_view chunk);

  /// Refuses an image that ended early.
  void finish() const;

 private:
  void read_header(std::string_view& chunk);

  Weights& weights_;
  bool has_header_ = false;
  std::deque<std::span<char>> unfilled_;
};

}  // namespace recsys::store
