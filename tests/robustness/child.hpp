#pragma once

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

namespace recsys::test {

/// Runs `body` in a child of fork, which fails by throwing. One that hangs is ended by an alarm.
inline pid_t start_child(const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("cannot fork");
  if (child > 0) return child;
  alarm(120);
  try {
    body();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "in a child: %s\n", error.what());
    _exit(1);
  }
  _exit(0);
}

/// Waits for the child, and returns its exit code, or minus the signal that ended it.
inline int end_of(pid_t child) {
  int status = 0;
  if (waitpid(child, &status, 0) != child) throw std::runtime_error("cannot wait for a child");
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

/// A child's assertion.
inline void expect(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error("it is not so that " + what);
}

/// A value that a process and its children have in common.
template <class T>
std::shared_ptr<T> shared_with_children() {
  void* const memory = mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return {new (memory) T(), [](T* value) { munmap(value, sizeof(T)); }};
}

}  // namespace recsys::test
