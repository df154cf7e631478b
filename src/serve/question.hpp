#pragma once

#include <vector>

#include "data/history.hpp"
#include "models/model.hpp"
#include "serve/request.hpp"
#include "serve/rules.hpp"
#include "serve/state.hpp"

namespace recsys::serve {

/// A request once it is checked and put in the engine's terms. Read into it again and again: it keeps its memory.
class Question {
 public:
  /// The state must outlive the use of this.
  void read(const State& state, const Request& request);

  const Rules& rules() const { return *rules_; }
  const Deployment& deployment() const { return *deployment_; }
  data::History& history() { return history_; }

  /// What the slot's model is asked.
  models::Query query();

  /// The items that the engine knows, in the request's order.
  std::span<const data::ItemId> similar_to() const { return similar_to_; }
  std::span<const data::ItemId> candidates() const { return candidates_; }
  std::span<const data::ItemId> exclude() const { return exclude_; }

  Answer answer(std::span<const Pick> picks) const { return {picks, rules_->slot, deployment_->version, unknown_ids_}; }

 private:
  template <class Id>
  Id find(const data::Snapshot& data, std::string_view name, std::string_view key);
  void find_items(const data::Snapshot& data, Request::Ids names, std::string_view key,
                  std::vector<data::ItemId>& items);

  const Rules* rules_ = nullptr;
  const Deployment* deployment_ = nullptr;
  data::History history_;
  double time_ = data::kUntimed;
  std::vector<data::ItemId> extra_, similar_to_, candidates_, exclude_;
  uint64_t unknown_ids_ = 0;
};

}  // namespace recsys::serve
