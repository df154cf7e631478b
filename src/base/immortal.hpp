#pragma once

#include <utility>

namespace recsys {

/// For statics: the value is never destroyed, so a host may call us from its exit handlers and its other threads may
/// outlast `main`.
template <class T>
T& immortal(T value) {
  return *new T(std::move(value));
}

}  // namespace recsys
