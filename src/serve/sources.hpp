#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "serve/state.hpp"

namespace recsys::serve {

/// What can offer items. The last stands apart: it is the rule "explore", and is never asked.
enum Source : uint8_t { kModel, kNeighbours, kContent, kTrending, kExplore };
inline constexpr size_t kSourceCount = kExplore;
inline constexpr std::array<std::string_view, kSourceCount> kSourceNames{"model", "neighbours", "content", "trending"};

/// What makes items similar: their attributes, or that they share visits.
enum class Relation { kEither, kAlike, kTogether };

/// The sources in the order in which they answer.
std::array<Source, kSourceCount> order_for(Relation relation);

/// What a source is asked for: items for a history or, if `similar_to` is set, the neighbours of some items.
struct Inquiry {
  /// `top` takes the offers.
  void ask(Source source, index::TopK& top) const;

  /// The same, about the neighbours of `items`.
  Inquiry about(std::span<const data::ItemId> items) const { return {deployment, query, items, relation}; }

  /// As an answer gives it: a literal.
  const char* name_of(Source source) const;

  const Deployment& deployment;
  models::Query query;
  std::optional<std::span<const data::ItemId>> similar_to;
  Relation relation = Relation::kEither;
};

/// An item on its way into an answer.
struct Found {
  data::ItemId item;
  float score;
  Source source;
};

/// Asks sources about a few given items, whatever the rules say of them. It keeps its memory.
class Probe {
 public:
  /// Those that the source offers, best first. They last until the next call.
  std::span<const index::Scored> score(const Inquiry& inquiry, Source source, std::span<const data::ItemId> items);

 private:
  index::Eligibility eligibility_;
  index::TopK top_;
};

}  // namespace recsys::serve
