#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "arrow/type.hpp"
#include "arrow/value.hpp"
#include "base/json.hpp"

namespace recsys::arrow {

/// Whether an attribute can hold the cells of this type.
bool suits_attribute(const Type& type);

/// Gathers cells into the flat JSON object of an item's or a user's attributes, or of an event's context.
class AttributeObject {
 public:
  /// A missing value is left out.
  void set(std::string_view name, const Value& cell);
  /// The same, but text is parted into a list.
  void set_list(std::string_view name, const Value& cell);

  void set_all(const Record& record);
  void set_all(const Map& map);

  bool empty() const { return object_.empty(); }
  std::string text() const { return object_.dump(); }

 private:
  Json convert(const Value& cell);
  Json convert(const List& list);
  Json convert(std::string_view text);

  /// Views and dictionaries can repeat a little data without end, so the limit is enforced as the object grows.
  void spend(uint64_t bytes);

  Json object_ = Json::object();
  uint64_t bytes_ = 0;
};

}  // namespace recsys::arrow
