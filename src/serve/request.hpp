#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace recsys::serve {

/// A query as a host gives it, before any check. recsys_request documents the fields.
struct Request {
  using Ids = std::span<const char* const>;

  std::optional<std::string_view> user, session;
  Ids history, similar_to, exclude;
  std::optional<Ids> candidates;
  uint64_t count = 10;
  uint64_t offset = 0;
  std::optional<double> time;
  uint64_t seed = 0;
  std::optional<std::string_view> context;
  std::string_view rules = "{}";
};

struct Pick {
  std::string_view item;
  double score;
  const char* source;            ///< A literal.
  std::string_view explanation;  ///< JSON; empty unless it was asked for.
};

/// It lasts until its thread's next query, and no longer than its request and its state.
struct Answer {
  std::span<const Pick> picks;
  std::string_view slot;
  uint64_t model_version = 0;
  uint64_t unknown_ids = 0;
};

}  // namespace recsys::serve
