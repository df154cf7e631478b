#pragma once

#include <recsys_c.h>

#include <array>
#include <forward_list>
#include <memory_resource>
#include <vector>

#include "python.hpp"

namespace recsys::python {

/// Turns the Python values of one call into the ABI's. It owns copies of them all, since other threads may change the
/// originals once the GIL is released. None is always "not given". A fault names its key and row.
class Arguments {
 public:
  /// `status` is that of the faults.
  explicit Arguments(recsys_status status = RECSYS_INVALID_ARGUMENT) : status_(status) {}

  const char* id(PyObject* value, const char* key);
  const char* json(PyObject* value, const char* key);
  const char* path(PyObject* value);
  uint64_t number(PyObject* value, const char* key);
  std::vector<const char*> ids(PyObject* values, const char* key);

  /// Borrows a contiguous array of just this type, which is the one thing that is not copied.
  template <typename T>
  void array(PyObject* value, const char* key, T*& data, uint64_t& count) {
    if (value == Py_None) return;
    const Element element = std::is_floating_point_v<T> ? kFloat : std::is_integral_v<T> ? kIndex : kByte;
    const Buffer& buffer = borrow(value, key, element, !std::is_const_v<T>);
    data = static_cast<T*>(buffer->buf);
    count = buffer->len / sizeof(T);
  }

  std::vector<recsys_event> events(PyObject* values);
  /// Each of `values` is a pair or a mapping.
  std::vector<recsys_attributes> attributes(PyObject* values);

  /// `fields` is a dict.
  recsys_request request(PyObject* user, PyObject* fields);
  /// Each of `values` is a user's id or a mapping, and takes what it lacks from the dict `shared`.
  std::vector<recsys_request> requests(PyObject* values, PyObject* shared);

 private:
  enum Element { kByte, kIndex, kFloat };

  const Buffer& borrow(PyObject* value, const char* key, Element element, bool writable);

  template <typename Read>
  auto at(std::string_view key, Read read);
  template <typename Row, typename Read>
  std::vector<Row> rows(PyObject* values, const char* key, Read read);
  template <typename Struct>
  void fill(Struct& target, PyObject* fields);

  const char* keep(std::string_view text);
  const char* keep_id(PyObject* value);
  const char* keep_json(PyObject* value);
  void keep_ids(PyObject* values, const char* const*& ids, uint64_t& count);
  void set(recsys_event& event, std::string_view key, PyObject* value);
  void set(recsys_attributes& row, std::string_view key, PyObject* value);
  void set(recsys_request& request, std::string_view key, PyObject* value);

  recsys_status status_;
  int64_t row_ = -1;
  std::forward_list<Buffer> buffers_;
  std::array<char, 512> first_bytes_;
  std::pmr::monotonic_buffer_resource memory_{first_bytes_.data(), first_bytes_.size()};
};

}  // namespace recsys::python
