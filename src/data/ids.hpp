#pragma once

#include <cstdint>
#include <type_traits>

namespace recsys::data {

/// The engine's numbers for names, dense and in order of first appearance. Each name space has a type of its own.
enum class UserId : uint32_t { kNone = UINT32_MAX };
enum class SessionId : uint32_t { kNone = UINT32_MAX };
enum class ItemId : uint32_t { kNone = UINT32_MAX };
enum class TypeId : uint16_t { kNone = UINT16_MAX };

/// An event's place in the order of arrival.
using EventIndex = uint32_t;

template <class Id>
  requires std::is_enum_v<Id>
constexpr uint32_t number(Id id) {
  return static_cast<uint32_t>(id);
}

}  // namespace recsys::data
