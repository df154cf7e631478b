#pragma once

#include "arrow/abi.hpp"

namespace recsys::arrow {

/// The host's stream and what it has handed out, each released exactly once.
class Stream {
 public:
  /// Takes over `stream`, which may be null or broken: `schema` refuses those.
  explicit Stream(ArrowArrayStream* stream) noexcept : stream_(stream) {}
  Stream(const Stream&) = delete;
  ~Stream();

  /// To be called once, and first.
  const ArrowSchema& schema();

  /// The next batch, which lives until the next call; null at the end.
  const ArrowArray* next();

 private:
  [[noreturn]] void report_failure(int code);

  ArrowArrayStream* stream_;
  ArrowSchema schema_{};
  ArrowArray batch_{};
};

}  // namespace recsys::arrow
