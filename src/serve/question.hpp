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
  /// Both must outlive the use of this.
  void read(const State& state, const Request& request);

  const Request& request() const { return *request_; }
  const data::Snapshot& data() const { return history_.snapshot(); }
  const Rules& rules() const { return *rules_; }
  const Deployment& deployment() const { return *deployment_; }
  /// Where the rules ask for reasons.
  const Deployment& explaining_deployment() const { return *explaining_deployment_; }
  data::History& history() { return history_; }

  /// What a slot's model is asked, and what the sources are.
  models::Query query_for(const Deployment& deployment);
  Inquiry inquiry();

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

  const Request* request_ = nullptr;
  const Rules* rules_ = nullptr;
  const Deployment* deployment_ = nullptr;
  const Deployment* explaining_deployment_ = nullptr;
  std::shared_ptr<const Json> context_;
  data::History history_;
  double time_ = data::kUntimed;
  std::vector<data::ItemId> extra_, similar_to_, candidates_, exclude_;
  uint64_t unknown_ids_ = 0;
};

}  // namespace recsys::serve
