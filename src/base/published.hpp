#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <thread>

namespace recsys {

/// A value that one writer replaces and many readers pin. Readers are spread over stripes, each with a reference count
/// of its own, so that queries on different cores do not fight over a cache line.
template <class T>
class Published {
 public:
  std::shared_ptr<const T> pin() const {
    static std::atomic<size_t> threads = 0;
    thread_local const size_t own = threads++ % kStripes;
    const std::scoped_lock lock(stripes_[own].lock);
    return stripes_[own].value;
  }

  /// Replaces the value on every stripe, or on none.
  void publish(const std::shared_ptr<const T>& value) {
    std::array<std::shared_ptr<const T>, kStripes> handles;
    for (auto& handle : handles) handle = {std::make_shared<Handle>(Handle{value}), value.get()};
    for (size_t i = 0; i < kStripes; ++i) {
      const std::scoped_lock lock(stripes_[i].lock);
      stripes_[i].value.swap(handles[i]);
    }
  }

 private:
  static constexpr size_t kStripes = 8;
  static constexpr size_t kCacheLine = 64;

  /// Held for one pointer copy, which is far shorter than the sleep that a mutex would risk.
  class SpinLock {
   public:
    void lock() {
      while (held_.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
    }
    void unlock() { held_.clear(std::memory_order_release); }

   private:
    std::atomic_flag held_;
  };

  struct Handle {
    std::shared_ptr<const T> value;
    std::array<char, kCacheLine> padding{};
  };

  struct alignas(kCacheLine) Stripe {
    SpinLock lock;
    std::shared_ptr<const T> value;
  };

  mutable std::array<Stripe, kStripes> stripes_;
};

}  // namespace recsys
