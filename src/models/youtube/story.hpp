#pragma once

#include <vector>

#include "models/lexicon.hpp"

namespace recsys::models {

/// All that the first stage sees of a visitor at one moment, as rows of its tables. Some rows may be none.
struct Moment {
  bool is_blank() const;

  std::span<const Row> watches;  ///< The latest few.
  std::span<const Row> last;     ///< The last of those, unless it has no time.
  std::span<const Row> tokens;   ///< Of the latest few searches.
  std::span<const Row> last_search;
  std::span<const Row> traits;
  std::span<const Row> context;
  float age = 0;  ///< From 0 for the end of the training data to 1 for its start.
};

/// How events become rows.
struct Reading {
  Reading(const Weights& tables, const Options& options, const data::Snapshot& data);

  index::ItemRows items;
  Lexicon tokens, traits;
  size_t watches, searches;  ///< How many a moment looks back on.
};

/// A visitor's watches and searches in order of time. A watch is any liking.
class Story {
 public:
  /// A watch with a time, as a thing to predict.
  struct Label {
    Row item;
    uint32_t watches, searches;  ///< How many came before it. A watch of the same time did not.
    uint32_t first_context, end_of_context;
    double time;
  };

  /// Only with `labels` does it read more than the present moment needs.
  void read(data::History& history, const Reading& reading, bool with_labels);

  Moment before(const Label& label, const Reading& reading) const;
  Moment now(const Json* context, const data::Snapshot& data, const Reading& reading);

  std::vector<Label> labels;

 private:
  void add_context(const Json* context, const data::Snapshot& data, const Reading& reading);

  std::vector<Row> watches_, tokens_, traits_, contexts_;
  std::vector<uint32_t> search_starts_;  ///< In `tokens_`, and then its size.
  uint32_t untimed_ = 0;                 ///< These watches come first.
};

bool is_search(const data::Snapshot& data, const data::Event& event);

}  // namespace recsys::models
