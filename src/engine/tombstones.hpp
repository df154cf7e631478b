#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <string_view>

#include "base/strings.hpp"
#include "data/intake.hpp"

namespace recsys::engine {

/// When users and sessions were forgotten, by the hashes of their ids.
class Tombstones {
 public:
  struct Stone {
    double time;
    int64_t position;  ///< Of its record in the log.
  };

  static uint64_t hash(data::Space space, std::string_view id) { return hash_bytes(id, space); }

  void add(uint64_t hash, Stone stone) {
    stones_[hash] = stone;
    last_position_ = stone.position;
  }

  /// Null for one that never was.
  const Stone* find(data::Space space, std::string_view id) const {
    if (stones_.empty()) return nullptr;
    const auto found = stones_.find(hash(space, id));
    return found != stones_.end() ? &found->second : nullptr;
  }

  int64_t last_position() const { return last_position_; }

 private:
  tsl::robin_map<uint64_t, Stone> stones_;
  int64_t last_position_ = 0;
};

/// Keeps out the events of one write that would have been erased had they come in time.
class Sieve {
 public:
  Sieve(const Tombstones& tombstones, const data::Settings& settings, bool now_by_default)
      : tombstones_(tombstones),
        horizon_(settings.horizon()),
        now_by_default_(now_by_default),
        is_idle_(tombstones.last_position() == 0 && horizon_ == data::kUntimed) {}

  /// Another user's event in a forgotten session passes, without the session.
  bool admits(data::NewEvent& event) const { return is_idle_ || sift(event); }

 private:
  bool sift(data::NewEvent& event) const;

  const Tombstones& tombstones_;
  double horizon_;
  bool now_by_default_;
  bool is_idle_;
};

}  // namespace recsys::engine
