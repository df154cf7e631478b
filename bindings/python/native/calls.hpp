// Calling the library: without the GIL, with its errors as exceptions and its handles as capsules.
#pragma once

#include <recsys_c.h>

#include "package.hpp"

namespace recsys::python {

template <auto free>
struct Free {
  void operator()(auto* pointer) const { free(pointer); }
};
using LibraryString = std::unique_ptr<char, Free<recsys_string_free>>;

/// Calls a function of the ABI with all its arguments but the last, the error.
template <typename Function, typename... Values>
void run(Function function, Values... values) {
  recsys_error* error = nullptr;
  if (const WithoutGil released; function(values..., &error) == RECSYS_OK) return;
  const std::unique_ptr<recsys_error, Free<recsys_error_free>> owned(error);
  fail(recsys_error_status(error), recsys_error_message(error), recsys_error_key(error), recsys_error_row(error));
}

/// The same for a function whose last argument before the error is a report.
template <typename Function, typename... Values>
Ref report_of(Function function, Values... values) {
  char* report = nullptr;
  run(function, values..., &report);
  return from_json(LibraryString(report).get());
}

/// The progress callback of a long call. It runs Python's signal handlers, and then the user's callback unless that is
/// None. An exception of either cancels the call, and is raised in place of its outcome.
class Watch {
 public:
  explicit Watch(PyObject* callback) : callback_(callback) {}

  /// As report_of, for a function whose arguments before the report are the callback and its data.
  template <typename Function, typename... Values>
  Ref report(Function function, Values... values) {
    try {
      Ref report = report_of(function, values..., relay, this);
      if (raised_ == nullptr) return report;
    } catch (const Raised&) {
      if (raised_ == nullptr) throw;
      PyErr_Clear();
    }
    raise(raised_);
  }

 private:
  /// Taking the GIL from a busy thread takes milliseconds, so with no callback it is done only so often.
  static constexpr double kSecondsBetweenChecks = 0.05;

  static int32_t relay(const recsys_progress* progress, void* data) {
    Watch& self = *static_cast<Watch*>(data);
    if (self.raised_ == nullptr && (self.callback_ != Py_None || progress->seconds >= self.next_check_)) {
      self.next_check_ = progress->seconds + kSecondsBetweenChecks;
      const PyGILState_STATE gil = or_sleep(PyGILState_Ensure);
      self.notify(*progress);
      PyGILState_Release(gil);
    }
    return self.raised_ != nullptr ? 1 : 0;
  }

  void notify(const recsys_progress& progress) {
    try {
      if (or_sleep(PyErr_CheckSignals) < 0) throw Raised{};
      if (callback_ == Py_None) return;
      const Ref fraction = own(PyFloat_FromDouble(progress.fraction));
      const Ref seconds = own(PyFloat_FromDouble(progress.seconds));
      call(callback_, call(package.progress_type, string(progress.stage).get(), fraction.get(), seconds.get()).get());
    } catch (const Raised&) {
      raised_ = take_exception();
    }
  }

  PyObject* callback_;
  Ref raised_;
  double next_check_ = 0;
};

/// A handle of the ABI in a capsule, which frees it. Python drops its reference to close one, and a call that is under
/// way holds another. So closing neither waits for a call nor takes the handle from under it.
template <typename T, void (*free)(T*)>
class Handle {
 public:
  /// Calls a function of the ABI whose last argument before the error is the new handle.
  template <typename Function, typename... Values>
  static Ref make(Function function, Values... values) {
    T* made = nullptr;
    run(function, values..., &made);
    return adopt(made);
  }

  static Ref adopt(T* handle) {
    std::unique_ptr<T, Free<free>> owned(handle);
    Ref capsule = own(PyCapsule_New(handle, kName, destroy));
    PyCapsule_SetContext(capsule.get(), owned.release());
    return capsule;
  }

  /// `closed` is the message for None, and for a capsule whose handle was taken.
  static T* get(PyObject* capsule, const char* closed = "the handle is closed") {
    void* handle = PyCapsule_IsValid(capsule, kName) != 0 ? PyCapsule_GetContext(capsule) : nullptr;
    if (handle == nullptr) fail(RECSYS_INVALID_ARGUMENT, closed);
    return static_cast<T*>(handle);
  }

  static T* take(PyObject* capsule, const char* closed) {
    T* handle = get(capsule, closed);
    PyCapsule_SetContext(capsule, nullptr);
    return handle;
  }

 private:
  static constexpr const char* kName = "recsys.handle";

  static void destroy(PyObject* capsule) {
    auto* handle = static_cast<T*>(PyCapsule_GetContext(capsule));
    const WithoutGil released;
    free(handle);
  }
};

}  // namespace recsys::python
