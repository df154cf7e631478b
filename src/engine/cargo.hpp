#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

#include "engine/writer.hpp"

namespace recsys::engine {

/// What travels with an exported model: the items, with their attributes and popularity, and the settings.
class Cargo {
 public:
  static models::Weights of(const data::Snapshot& data);

  /// Refuses whatever a host could not have put or configured.
  explicit Cargo(const models::Weights& tensors);

  /// Data that holds the items' ids alone.
  const data::Snapshot& items() const { return *items_; }

  /// The records that bring it into an engine. Attributes and rules that the last cargo brought, and this one lacks,
  /// go.
  Writer::Records unload(const Replica& replica, store::Log& log) const;

 private:
  struct Item {
    Json attributes;  ///< Null for one that was never put.
    bool is_removed;
    data::Popularity::Item popularity;
  };

  std::optional<store::Record> settings_record(const data::Settings& before, const Json& last_rules) const;

  std::optional<data::Snapshot> items_;
  std::vector<Item> rows_;
  Json settings_;
  uint32_t events_;
};

}  // namespace recsys::engine
