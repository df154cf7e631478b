#include "serve/retrieval.hpp"

#include <algorithm>

namespace recsys::serve {
namespace {

using data::ItemId;

/// An untimed event may be of any age, so it counts. The items of a bare history are views of this moment.
void block_seen(const Rules::SeenEvents& rule, const data::History& history, double now,
                index::Eligibility& eligibility) {
  const data::Snapshot& data = history.snapshot();
  const auto has_type = [&](std::string_view name) { return std::ranges::find(rule.types, name) != rule.types.end(); };
  for (const data::EventIndex index : history.events()) {
    const data::Event& event = data.event(index);
    const bool is_recent = event.time == data::kUntimed || now - event.time <= rule.seconds;
    if (!is_recent || event.item == ItemId::kNone) continue;
    if (rule.types.empty() ? data.is_contact(event) : has_type(data.name(event.type))) eligibility.block(event.item);
  }
  if (!rule.types.empty() && !has_type("view")) return;
  for (const ItemId item : history.extra()) eligibility.block(item);
}

}  // namespace

void decide_eligibility(Question& question, index::Eligibility& eligibility) {
  const Rules& rules = question.rules();
  const Request& request = question.request();
  data::History& history = question.history();
  const auto block = [&](ItemId item) { eligibility.block(item); };

  eligibility.reset(history.snapshot());
  if (rules.filter) eligibility.select(rules.filter->select(history.snapshot()));
  if (request.candidates) eligibility.restrict_to(question.candidates());
  std::ranges::for_each(question.exclude(), block);
  std::ranges::for_each(question.similar_to(), block);

  const bool is_open_request = !request.candidates && request.similar_to.empty();
  if (rules.seen == Rules::Seen::kExclude || (rules.seen == Rules::Seen::kByRequest && is_open_request)) {
    history.for_each_seen(block);
    return;
  }
  history.for_each_rejected(block);
  for (const Rules::SeenEvents& rule : rules.seen_events) {
    block_seen(rule, history, request.time.value_or(unix_now()), eligibility);
  }
}

void Retrieval::start(Question& question) {
  inquiry_.emplace(question.inquiry());
  rules_ = &question.rules();
  decide_eligibility(question, eligibility_);
  found_.clear();
  turn_ = found_before_turn_ = 0;
}

std::span<const Found> Retrieval::reach(size_t depth) {
  const auto& model = inquiry_->deployment.model;
  while (found_.size() < depth && turn_ < kSourceCount) {
    const Source source = order_for(inquiry_->relation)[turn_];
    const size_t first_piece = source == kModel && model ? model->first_piece() : 0;
    const size_t given = found_.size() - found_before_turn_;
    const size_t wanted = first_piece == 0 ? depth - found_.size() : std::max(first_piece, 3 * given);

    top_.reset(eligibility_, wanted);
    if (rules_->sources[source]) inquiry_->ask(source, top_);
    const auto offered = top_.finish();
    // A later piece may hold an item that the one before missed, or be scored on a scale of its own.
    const float ceiling = given > 0 ? found_.back().score : INFINITY;
    for (const index::Scored best : offered) {
      found_.push_back({ItemId{best.number()}, std::min(best.score(), ceiling), source});
      eligibility_.block(found_.back().item);
    }
    if (offered.size() == wanted) continue;
    ++turn_;
    found_before_turn_ = found_.size();
  }
  return found_;
}

}  // namespace recsys::serve
