#pragma once

// Stands before the packaged header on the include path, and mends one thing in it. A JSON value's destructor allocates
// a stack for its children, so running out of memory there would abort the host. This one allocates nothing.

#include_next <nlohmann/json.hpp>

template <>
inline void nlohmann::json::json_value::destroy(value_t type) {
  // A container's pointer is null where its allocation failed.
  const auto has_children = [](json& node) {
    return (node.get_ptr<array_t*>() != nullptr || node.get_ptr<object_t*>() != nullptr) && !node.empty();
  };
  const auto drop_last = [](json& node) {
    if (auto* const elements = node.get_ptr<array_t*>()) return elements->pop_back();
    auto* const members = node.get_ptr<object_t*>();
    members->erase(std::prev(members->end()));
  };
  // Nor does it recurse. The way back up is kept in the place of the child that the walk went down to.
  const auto empty_out = [&](json& node) {
    for (json above; has_children(node) || !above.is_null();) {
      if (!has_children(node)) {
        node.swap(above);
        above = std::move(node.back());
        drop_last(node);
      } else if (json& last = node.back(); has_children(last)) {
        last.swap(above);
        node.swap(above);
      } else {
        drop_last(node);
      }
    }
  };

  if (type == value_t::object && object != nullptr) {
    for (auto& member : *object) {
      if (member.second.is_structured()) empty_out(member.second);
    }
    delete object;
  } else if (type == value_t::array && array != nullptr) {
    for (json& element : *array) {
      if (element.is_structured()) empty_out(element);
    }
    delete array;
  } else if (type == value_t::string) {
    delete string;
  } else if (type == value_t::binary) {
    delete binary;
  }
}
