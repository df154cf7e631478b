// The classes and functions of the package's Python half that this half uses.
#pragma once

#include "python.hpp"

namespace recsys::python {

/// One of a class's __slots__. Setting it directly is several times as fast as calling the class.
class Slot {
 public:
  Slot() = default;
  Slot(PyObject* type, const char* name)
      : descriptor_(own(PyObject_GetAttrString(type, name)).release()),
        set_(reinterpret_cast<descrsetfunc>(PyType_GetSlot(Py_TYPE(descriptor_), Py_tp_descr_set))) {}

  void set(const Ref& object, const Ref& value) const {
    if (set_(descriptor_, object.get(), value.get()) < 0) throw Raised{};
  }

 private:
  PyObject* descriptor_ = nullptr;
  descrsetfunc set_ = nullptr;
};

/// Filled when the module is imported, and kept for the life of the process.
struct Package {
  PyObject *to_id, *to_number, *to_time, *to_json, *to_path, *to_dict, *from_json;
  PyObject *error_for, *located;
  PyObject *progress_type, *item_type, *answer_type;
  Slot item, score, source, explanation;
  Slot slot, model_version, unknown_ids;

  static Package load() {
    const auto find = [](const char* module, const char* name) {
      return own(PyObject_GetAttrString(own(PyImport_ImportModule(module)).get(), name)).release();
    };
    PyObject* item = find("recsys._types", "Item");
    PyObject* answer = find("recsys._types", "Answer");
    return {.to_id = find("recsys._convert", "to_id"),
            .to_number = find("recsys._convert", "to_number"),
            .to_time = find("recsys._convert", "to_time"),
            .to_json = find("recsys._convert", "to_json"),
            .to_path = find("os", "fsencode"),
            .to_dict = find("recsys._convert", "to_dict"),
            .from_json = find("json", "loads"),
            .error_for = find("recsys._errors", "error_for"),
            .located = find("recsys._errors", "located"),
            .progress_type = find("recsys._types", "Progress"),
            .item_type = item,
            .answer_type = answer,
            .item = {item, "item"},
            .score = {item, "score"},
            .source = {item, "source"},
            .explanation = {item, "explanation"},
            .slot = {answer, "slot"},
            .model_version = {answer, "model_version"},
            .unknown_ids = {answer, "unknown_ids"}};
  }
};

inline Package package;

inline Ref from_json(const char* text) { return call(package.from_json, string(text).get()); }

[[noreturn]] inline void raise(const Ref& exception) {
  PyErr_SetObject(reinterpret_cast<PyObject*>(Py_TYPE(exception.get())), exception.get());
  throw Raised{};
}

/// Raises the recsys.Error of a status.
[[noreturn]] inline void fail(int32_t status, const char* message, const char* key = "", int64_t row = -1) {
  raise(call(package.error_for, string(message).get(), integer(status).get(), string(key).get(), integer(row).get()));
}

}  // namespace recsys::python
