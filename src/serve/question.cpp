#include "serve/question.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "data/attributes.hpp"
#include "data/intake.hpp"

namespace recsys::serve {

void Question::read(const State& state, const Request& request) {
  const data::Snapshot& data = state.data;
  request_ = &request;
  rules_ = &Rules::cached(data.settings(), request.rules);
  deployment_ = &find_slot(*state.slots, rules_->slot);
  if (rules_->explaining_slot) explaining_deployment_ = &find_slot(*state.slots, *rules_->explaining_slot);
  if (request.time) data::check_time(*request.time, RECSYS_INVALID_ARGUMENT);
  context_ = request.context
                 ? std::make_shared<Json>(data::parse_attributes(*request.context, "context", RECSYS_INVALID_ARGUMENT))
                 : nullptr;
  time_ = request.time.value_or(data.newest_time());

  unknown_ids_ = 0;
  data::Visitor visitor;
  if (request.user) visitor.user = find<data::UserId>(data, *request.user, "user");
  if (request.session) visitor.session = find<data::SessionId>(data, *request.session, "session");
  // A session that has a user adds nothing to another's history, also where that other is new to us.
  if (request.user && visitor.user == data::UserId::kNone && visitor.session != data::SessionId::kNone &&
      data.first_user(visitor.session) != data::UserId::kNone) {
    visitor.session = data::SessionId::kNone;
  }
  find_items(data, request.history, "history", extra_);
  find_items(data, request.similar_to, "similar_to", similar_to_);
  find_items(data, request.candidates.value_or(Request::Ids()), "candidates", candidates_);
  find_items(data, request.exclude, "exclude", exclude_);
  history_.load(data, visitor, extra_);
}

models::Query Question::query_for(const Deployment& deployment) {
  const bool as_trained = history_.is_users_own() && history_.end_of_events() <= deployment.trained_events &&
                          data().meaning_version() == deployment.trained_meaning;
  return {history_, as_trained, time_, context_.get()};
}

Inquiry Question::inquiry() {
  if (request_->similar_to.empty()) return {*deployment_, query_for(*deployment_)};
  return {*deployment_, query_for(*deployment_), similar_to_, rules_->relation};
}

template <class Id>
Id Question::find(const data::Snapshot& data, std::string_view name, std::string_view key) {
  const Id id = data.find<Id>(name);
  if (id == Id::kNone) {
    check_id(name, key, RECSYS_INVALID_ARGUMENT);
    ++unknown_ids_;
  }
  return id;
}

void Question::find_items(const data::Snapshot& data, Request::Ids names, std::string_view key,
                          std::vector<data::ItemId>& items) {
  items.clear();
  for (const char* const& name : names) {
    if (name == nullptr) fail(RECSYS_INVALID_ARGUMENT, key, "{}[{}] is NULL", key, &name - names.data());
    if (const auto item = find<data::ItemId>(data, name, key); item != data::ItemId::kNone) items.push_back(item);
  }
}

}  // namespace recsys::serve
