#pragma once

#include <memory>

namespace recsys::cli {

template <auto Free>
struct FreeWith {
  void operator()(auto* handle) const { Free(handle); }
};

// Owns a handle of a C library, which `Free` releases.
template <class T, auto Free>
using Handle = std::unique_ptr<T, FreeWith<Free>>;

}  // namespace recsys::cli
