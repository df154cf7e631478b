#pragma once

#include <pthread.h>

#include <memory>
#include <new>

namespace recsys {

/// This thread's one `T` for the purpose `Tag`: working memory that is used again.
///
/// A plain `thread_local` object would be destroyed before the host's own exit handlers run, and those may still call
/// us. This one is simply made again. It is never inlined, since in a shared library each mention of a `thread_local`
/// may be a call, even inside a loop.
template <class T, class Tag = T>
[[gnu::noinline]] T& per_thread() {
  thread_local T* instance = nullptr;
  if (instance != nullptr) return *instance;

  static const pthread_key_t key = [] {
    const auto destroy = [](void* owned) {
      instance = nullptr;
      delete static_cast<T*>(owned);
    };
    pthread_key_t created{};
    if (pthread_key_create(&created, destroy) != 0) throw std::bad_alloc();
    return created;
  }();
  auto fresh = std::make_unique<T>();
  if (pthread_setspecific(key, fresh.get()) != 0) throw std::bad_alloc();
  return *(instance = fresh.release());
}

}  // namespace recsys
