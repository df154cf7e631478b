#pragma once

namespace recsys {

/// This thread's one `T`, for working memory that is used again. In a shared library each mention of a `thread_local`
/// may be a call, even inside a loop; a reference from a function that is never inlined costs one.
template <class T>
[[gnu::noinline]] T& per_thread() {
  thread_local T instance;
  return instance;
}

}  // namespace recsys
