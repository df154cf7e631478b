// What C++ needs to use Python's limited API safely: references, exceptions, and the GIL.
#pragma once

#include <Python.h>
#include <unistd.h>

#include <memory>
#include <string_view>

namespace recsys::python {

/// Thrown once Python's error indicator is set.
struct Raised {};

struct Decref {
  void operator()(PyObject* object) const { Py_DECREF(object); }
};
using Ref = std::unique_ptr<PyObject, Decref>;

/// Takes over the new reference that a function of the API returned, or passes on its failure.
inline Ref own(PyObject* object) {
  if (object == nullptr) throw Raised{};
  return Ref(object);
}

inline Ref share(PyObject* object) { return Ref(Py_NewRef(object)); }
inline Ref none() { return share(Py_None); }
inline Ref integer(int64_t number) { return own(PyLong_FromLongLong(number)); }
inline Ref string(std::string_view text) { return own(PyUnicode_DecodeUTF8(text.data(), text.size(), "replace")); }

template <typename... Values>
[[noreturn]] void raise(PyObject* type, const char* format, Values... values) {
  PyErr_Format(type, format, values...);
  throw Raised{};
}

/// Clears the error indicator, and returns what it held.
inline Ref take_exception() {
  PyObject* type = nullptr;
  PyObject* value = nullptr;
  PyObject* traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  if (traceback != nullptr) PyException_SetTraceback(value, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  return Ref(value);
}

/// Runs a function of the API that may wait for the GIL. Before Python 3.14, a daemon thread that does so during
/// shutdown is ended by pthread_exit, which would run our destructors without the GIL and abort in the library.
/// Such a thread sleeps until the process ends, as it does in later versions.
template <typename Function, typename... Arguments>
auto or_sleep(Function function, Arguments... arguments) noexcept {
  try {
    return function(arguments...);
  } catch (...) {
    for (;;) pause();
  }
}

template <typename... Objects>
Ref call(PyObject* function, Objects*... arguments) {
  return own(or_sleep([&] { return PyObject_CallFunctionObjArgs(function, arguments..., nullptr); }));
}

/// Other threads run Python while one of these lives.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() { or_sleep(PyEval_RestoreThread, thread_); }

 private:
  PyThreadState* thread_ = PyEval_SaveThread();
};

/// The memory of an array, which cannot move or shrink while this lives.
class Buffer {
 public:
  Buffer(PyObject* array, int flags) {
    if (PyObject_GetBuffer(array, &view_, flags) < 0) throw Raised{};
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() { PyBuffer_Release(&view_); }

  const Py_buffer* operator->() const { return &view_; }

 private:
  Py_buffer view_{};
};

}  // namespace recsys::python
