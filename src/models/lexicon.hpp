#pragma once

#include <tsl/robin_map.h>

#include <string>

#include "base/function_ref.hpp"
#include "models/model.hpp"

namespace recsys::models {

/// A capped vocabulary. It knows its entries by their hashes, so it holds no one's text.
class Lexicon {
 public:
  using Key = uint64_t;
  using Visit = FunctionRef<void(Key)>;

  /// Counts how many owners, such as visitors, have each key. An owner's keys come together.
  class Census {
   public:
    void add(Key key, size_t owner);
    /// Stores the `most` commonest keys, of those that more than one owner has.
    void put(Weights& weights, const std::string& name, size_t most) const;

   private:
    struct Count {
      size_t owners = 0;
      size_t last_owner = SIZE_MAX;
    };
    tsl::robin_map<Key, Count> counts_;
  };

  Lexicon(const Weights& weights, std::string_view name);

  size_t size() const { return size_; }
  Row row(Key key) const {
    const auto found = rows_.find(key);
    return found != rows_.end() ? found->second : data::kNoRow;
  }

 private:
  tsl::robin_map<Key, Row> rows_;
  size_t size_;
};

/// The terms of the user's attributes, and of the context. Either may be absent.
void for_each_trait(const data::Snapshot& data, data::UserId user, const Json* context, Lexicon::Visit visit);

/// The first words of a search, and each pair of neighbours among them.
void for_each_token(std::string_view search, Lexicon::Visit visit);

}  // namespace recsys::models
