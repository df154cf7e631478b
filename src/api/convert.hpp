#pragma once

#include <recsys_c.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <string_view>

#include "api/barrier.hpp"
#include "base/json.hpp"
#include "data/intake.hpp"
#include "engine/maintenance.hpp"
#include "engine/writer.hpp"
#include "engine/writes.hpp"
#include "serve/request.hpp"

struct recsys_engine {
  recsys::engine::Writer writer;
  recsys::engine::Maintenance maintenance{writer};
  /// The host's share, which closing gives up. Each open import has another.
  std::shared_ptr<recsys_engine> self;
};

/// From the C ABI's types to ours, and back.
namespace recsys::api {

/// Refuses an array that is null though not empty, or longer than the limit.
void check_array(const void* array, uint64_t count, std::string_view name, uint64_t limit = RECSYS_MAX_ARRAY_SIZE);

/// A host's array of structs, whose elements are larger than ours if the host was built against a newer header.
template <class Struct>
class StructArray {
 public:
  StructArray(const Struct* array, uint64_t count, uint64_t element_size, std::string_view name)
      : bytes_(reinterpret_cast<const char*>(array)), element_size_(element_size), name_(name) {
    check_array(array, count, name);
    constexpr uint64_t kLargestStruct = 4096;
    if (element_size < sizeof(Struct) || element_size > kLargestStruct) {
      fail(RECSYS_INVALID_ARGUMENT, name, "the size given for {} is {}, and the struct has {} bytes", name,
           element_size, sizeof(Struct));
    }
  }

  Struct operator[](size_t i) const {
    const char* const start = bytes_ + i * element_size_;
    if (std::any_of(start + sizeof(Struct), start + element_size_, [](char byte) { return byte != 0; })) {
      fail(RECSYS_INVALID_ARGUMENT, name_, "{} sets a field that recsys {} does not know", name_, RECSYS_VERSION);
    }
    Struct element;
    std::memcpy(&element, start, sizeof element);
    return element;
  }

 private:
  const char* bytes_;
  uint64_t element_size_;
  std::string_view name_;
};

engine::Ids ids_from(const char* const* array, uint64_t count, std::string_view name);
inline const char* string_from(const char* string, std::string_view name) { return &required(string, name); }

data::NewEvent convert(const recsys_event& event);
engine::NewAttributes convert(const recsys_attributes& row);
serve::Request convert(const recsys_request& request);

/// Calls `use(rows)` with the array's elements in our types.
template <class Struct, class Use>
void with_rows(const Struct* array, uint64_t count, uint64_t element_size, std::string_view name, Use use) {
  const StructArray elements(array, count, element_size, name);
  const auto at = [&](size_t i) { return convert(elements[i]); };
  use(engine::Rows<decltype(at(0))>{count, at});
}

/// Null stands for an empty object.
Json object_from(const char* json, std::string_view name);

/// Hands `json` to the host, if it wants it.
void give(const Json& json, char** output);
/// The same for the report of a write, which stands also if this fails.
void give_receipt(const Json& report, char** output);
/// The same for JSON that is text already, where `output` is not null.
void give_text(const std::string& text, char** output);

/// Calls the host's callback, if there is one, and turns its wish to stop into an error.
class ProgressRelay {
 public:
  ProgressRelay(recsys_progress_callback callback, void* user_data) : callback_(callback), user_data_(user_data) {}

  void operator()(std::string_view stage, double fraction) const;

 private:
  recsys_progress_callback callback_;
  void* user_data_;
  Stopwatch clock_;
};

}  // namespace recsys::api
