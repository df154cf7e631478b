#include "arguments.hpp"

#include <algorithm>
#include <bit>

#include "package.hpp"

namespace recsys::python {
namespace {

[[noreturn]] void wrong_type(const char* expected, PyObject* value) {
  raise(PyExc_TypeError, "expected %s, not %U", expected, own(PyType_GetName(Py_TYPE(value))).get());
}

bool is_string(PyObject* value) { return PyUnicode_CheckExact(value) || PyUnicode_Check(value); }

/// It lives as long as `value`.
std::string_view utf8(PyObject* value) {
  if (!is_string(value)) wrong_type("a str", value);
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(value, &size);
  if (text == nullptr) throw Raised{};
  return {text, static_cast<size_t>(size)};
}

/// `convert` makes a float of anything but the two plain types.
double real(PyObject* value, PyObject* convert) {
  const bool plain = PyFloat_CheckExact(value) || PyLong_CheckExact(value);
  const double number = plain ? PyFloat_AsDouble(value) : PyFloat_AsDouble(call(convert, value).get());
  if (number == -1 && PyErr_Occurred() != nullptr) throw Raised{};
  return number;
}

uint64_t whole(PyObject* value) {
  if (PyBool_Check(value) || PyIndex_Check(value) == 0) wrong_type("an int", value);
  const uint64_t number = PyLong_AsUnsignedLongLong(own(PyNumber_Index(value)).get());
  if (PyErr_Occurred() == nullptr) return number;
  PyErr_Clear();
  raise(PyExc_ValueError, "must be from 0 to 2**64 - 1");
}

bool flag(PyObject* value) {
  if (!PyBool_Check(value)) wrong_type("a bool", value);
  return value == Py_True;
}

Ref dict_of(PyObject* value) { return PyDict_CheckExact(value) ? share(value) : call(package.to_dict, value); }

/// A str, a dict or a table can be iterated over too, but is never meant to be: pandas would yield its columns' names.
Ref iterator_of(PyObject* values) {
  if (is_string(values) || PyBytes_Check(values) || PyByteArray_Check(values) || PyDict_Check(values))
    wrong_type("a list or other iterable", values);
  if (!PyList_Check(values) && PyObject_HasAttrString(reinterpret_cast<PyObject*>(Py_TYPE(values)), "columns") != 0)
    raise(PyExc_TypeError, "is a table: for ids, pass one of its columns, and to load its rows, call import_arrow");
  return own(or_sleep(PyObject_GetIter, values));
}

/// Stops one past the ABI's limit, so that the library refuses an endless iterator.
template <typename Visit>
void each(const Ref& iterator, Visit visit) {
  for (size_t count = 0; count <= RECSYS_MAX_ARRAY_SIZE; ++count) {
    const Ref value(or_sleep(PyIter_Next, iterator.get()));
    if (value == nullptr) break;
    visit(value.get());
  }
  if (PyErr_Occurred() != nullptr) throw Raised{};
}

}  // namespace

template <typename Read>
auto Arguments::at(std::string_view key, Read read) {
  try {
    return read();
  } catch (const Raised&) {
    const Ref cause = take_exception();
    raise(call(package.located, cause.get(), integer(status_).get(), string(key).get(), integer(row_).get()));
  }
}

template <typename Row, typename Read>
std::vector<Row> Arguments::rows(PyObject* values, const char* key, Read read) {
  std::vector<Row> rows;
  if (PyList_CheckExact(values)) rows.reserve(std::min<size_t>(PyList_Size(values), RECSYS_MAX_ARRAY_SIZE));
  each(at(key, [&] { return iterator_of(values); }), [&](PyObject* value) {
    row_ = static_cast<int64_t>(rows.size());
    read(rows.emplace_back(), value);
  });
  row_ = -1;
  return rows;
}

template <typename Struct>
void Arguments::fill(Struct& target, PyObject* fields) {
  const Ref dict = at("", [&] { return dict_of(fields); });
  PyObject* name = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t place = 0; PyDict_Next(dict.get(), &place, &name, &value) != 0;) {
    if (value == Py_None) continue;
    const Ref held[] = {share(name), share(value)};  // A conversion may run code that changes the dict.
    const std::string_view key = at("", [&] { return utf8(name); });
    at(key, [&] { set(target, key, value); });
  }
}

const char* Arguments::keep(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) raise(PyExc_ValueError, "holds a NUL character");
  auto* copy = static_cast<char*>(memory_.allocate(text.size() + 1, 1));
  copy[text.copy(copy, text.size())] = '\0';
  return copy;
}

const char* Arguments::keep_id(PyObject* value) {
  if (is_string(value)) return keep(utf8(value));
  return keep(utf8((PyLong_CheckExact(value) ? own(PyObject_Str(value)) : call(package.to_id, value)).get()));
}

const char* Arguments::keep_json(PyObject* value) {
  return keep(utf8((is_string(value) ? share(value) : call(package.to_json, value)).get()));
}

void Arguments::keep_ids(PyObject* values, const char* const*& ids, uint64_t& count) {
  std::vector<const char*> kept;
  each(iterator_of(values), [&](PyObject* value) { kept.push_back(keep_id(value)); });
  const char** copy = std::pmr::polymorphic_allocator<const char*>(&memory_).allocate(kept.size());
  std::ranges::copy(kept, copy);
  ids = copy;
  count = kept.size();
}

void Arguments::set(recsys_event& event, std::string_view key, PyObject* value) {
  if (key == "user") {
    event.user = keep_id(value);
  } else if (key == "item") {
    event.item = keep_id(value);
  } else if (key == "time") {
    event.time = real(value, package.to_time);
    event.flags |= RECSYS_EVENT_HAS_TIME;
  } else if (key == "session") {
    event.session = keep_id(value);
  } else if (key == "type") {
    event.type = keep(utf8(value));
  } else if (key == "value") {
    event.value = real(value, package.to_number);
    event.flags |= RECSYS_EVENT_HAS_VALUE;
  } else if (key == "rating") {
    event.rating = real(value, package.to_number);
    event.flags |= RECSYS_EVENT_HAS_RATING;
  } else if (key == "text") {
    event.text = keep(utf8(value));
  } else if (key == "context") {
    event.context = keep_json(value);
  } else if (key == "source") {
    event.source = keep_id(value);
  } else if (key == "sequence") {
    event.sequence = whole(value);
  } else if (key == "untimed") {
    if (flag(value)) event.flags |= RECSYS_EVENT_UNTIMED;
  } else {
    raise(PyExc_TypeError, "is not a field of recsys.Event");
  }
}

void Arguments::set(recsys_attributes& row, std::string_view key, PyObject* value) {
  if (key == "id") {
    row.id = keep_id(value);
  } else if (key == "attributes") {
    row.attributes = keep_json(value);
  } else {
    raise(PyExc_TypeError, "a row has only an id and attributes");
  }
}

void Arguments::set(recsys_request& request, std::string_view key, PyObject* value) {
  if (key == "user") {
    request.user = keep_id(value);
  } else if (key == "count") {
    request.count = whole(value);
    request.flags |= RECSYS_REQUEST_HAS_COUNT;
  } else if (key == "rules") {
    request.rules = keep_json(value);
  } else if (key == "session") {
    request.session = keep_id(value);
  } else if (key == "history") {
    keep_ids(value, request.history, request.history_count);
  } else if (key == "similar_to") {
    keep_ids(value, request.similar_to, request.similar_to_count);
  } else if (key == "candidates") {
    keep_ids(value, request.candidates, request.candidates_count);
    request.flags |= RECSYS_REQUEST_HAS_CANDIDATES;
  } else if (key == "exclude") {
    keep_ids(value, request.exclude, request.exclude_count);
  } else if (key == "offset") {
    request.offset = whole(value);
  } else if (key == "time") {
    request.time = real(value, package.to_time);
    request.flags |= RECSYS_REQUEST_HAS_TIME;
  } else if (key == "seed") {
    request.seed = whole(value);
  } else if (key == "context") {
    request.context = keep_json(value);
  } else {
    raise(PyExc_TypeError, "is not a field of recsys.Request");
  }
}

const char* Arguments::id(PyObject* value, const char* key) {
  return value == Py_None ? nullptr : at(key, [&] { return keep_id(value); });
}

const char* Arguments::json(PyObject* value, const char* key) {
  return value == Py_None ? nullptr : at(key, [&] { return keep_json(value); });
}

const char* Arguments::path(PyObject* value) {
  if (value == Py_None) return nullptr;
  return at("path", [&] {
    const Ref bytes = call(package.to_path, value);
    return keep({PyBytes_AsString(bytes.get()), static_cast<size_t>(PyBytes_Size(bytes.get()))});
  });
}

uint64_t Arguments::number(PyObject* value, const char* key) {
  return at(key, [&] { return whole(value); });
}

const Buffer& Arguments::borrow(PyObject* value, const char* key, Element element, bool writable) {
  at(key, [&] {
    const Buffer& buffer =
        buffers_.emplace_front(value, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | (writable ? PyBUF_WRITABLE : 0));
    if (element == kByte) return;
    std::string_view format = buffer->format;
    format.remove_prefix(
        std::min(format.find_first_not_of(std::endian::native == std::endian::little ? "@=<" : "@=>"), format.size()));
    if (element == kFloat ? format != "f" : format != "I" && format != "i") {
      raise(PyExc_TypeError, "expected an array of %s", element == kFloat ? "float32" : "uint32 or int32");
    }
    if (buffer->len != 0 && reinterpret_cast<uintptr_t>(buffer->buf) % alignof(float) != 0) {
      raise(PyExc_ValueError, "is not aligned");
    }
  });
  return buffers_.front();
}

std::vector<const char*> Arguments::ids(PyObject* values, const char* key) {
  return rows<const char*>(values, key,
                           [&](const char*& kept, PyObject* value) { kept = at(key, [&] { return keep_id(value); }); });
}

std::vector<recsys_event> Arguments::events(PyObject* values) {
  return rows<recsys_event>(values, "events", [&](recsys_event& event, PyObject* value) { fill(event, value); });
}

std::vector<recsys_attributes> Arguments::attributes(PyObject* values) {
  return rows<recsys_attributes>(values, "rows", [&](recsys_attributes& row, PyObject* value) {
    if (PyTuple_Check(value) && PyTuple_Size(value) == 2) {
      row = {id(PyTuple_GetItem(value, 0), "id"), json(PyTuple_GetItem(value, 1), "attributes")};
    } else {
      fill(row, value);
    }
  });
}

recsys_request Arguments::request(PyObject* user, PyObject* fields) {
  recsys_request request{.size = sizeof request, .user = id(user, "user")};
  fill(request, fields);
  return request;
}

std::vector<recsys_request> Arguments::requests(PyObject* values, PyObject* shared) {
  const recsys_request common = request(Py_None, shared);
  return rows<recsys_request>(values, "requests", [&](recsys_request& request, PyObject* value) {
    request = common;
    if (PyDict_Check(value) || (!is_string(value) && PyObject_HasAttrString(value, "keys") != 0)) {
      fill(request, value);
    } else {
      request.user = at("user", [&] { return keep_id(value); });
    }
  });
}

}  // namespace recsys::python
