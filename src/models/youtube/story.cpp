#include "models/youtube/story.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace recsys::models {

bool is_search(const data::Snapshot& data, const data::Event& event) {
  return event.has(data::Event::kHasText) && !data.is_contact(event);
}

bool Moment::is_blank() const {
  const auto is_known = [](Row row) { return row != data::kNoRow; };
  return std::ranges::none_of(std::array{watches, tokens, traits, context},
                              [&](std::span<const Row> rows) { return std::ranges::any_of(rows, is_known); });
}

Reading::Reading(const Weights& tables, const Options& options, const data::Snapshot& data)
    : items(stored_items(tables, data)),
      tokens(tables, "tokens"),
      traits(tables, "traits"),
      watches(options.integer("watches")),
      searches(options.integer("searches")) {}

void Story::read(data::History& history, const Reading& reading, bool with_labels) {
  const data::Snapshot& data = history.snapshot();
  for (auto* rows : {&watches_, &tokens_, &traits_, &contexts_}) rows->clear();
  search_starts_.assign(1, 0);
  labels.clear();
  untimed_ = 0;
  for_each_trait(data, history.visitor().user, nullptr,
                 [&](Lexicon::Key key) { traits_.push_back(reading.traits.row(key)); });

  const auto events = history.events_by_time();
  auto searches_left = static_cast<size_t>(with_labels ? 0 : std::ranges::count_if(events, [&](data::EventIndex i) {
    return is_search(data, data.event(i));
  }));
  const auto row_if_liked = [&](ItemId item) { return history.likes(item) ? reading.items.row(item) : data::kNoRow; };
  for (const data::EventIndex index : events) {
    const data::Event& event = data.event(index);
    if (is_search(data, event) && reading.searches > 0 && (with_labels || searches_left-- <= reading.searches)) {
      for_each_token(data.text(index), [&](Lexicon::Key key) { tokens_.push_back(reading.tokens.row(key)); });
      search_starts_.push_back(tokens_.size());
    }
    const Row item = data.is_liking(event, index) ? row_if_liked(event.item) : data::kNoRow;
    if (item == data::kNoRow) continue;
    untimed_ += event.time == data::kUntimed ? 1 : 0;
    if (with_labels && event.time != data::kUntimed) {
      const bool is_simultaneous = !labels.empty() && labels.back().time == event.time;
      Label label{.item = item,
                  .watches = is_simultaneous ? labels.back().watches : static_cast<uint32_t>(watches_.size()),
                  .searches = static_cast<uint32_t>(search_starts_.size() - 1),
                  .first_context = static_cast<uint32_t>(contexts_.size()),
                  .time = event.time};
      if (event.has(data::Event::kHasContext)) {
        const Json context = Json::parse(data.context(index));
        add_context(&context, data, reading);
      }
      label.end_of_context = contexts_.size();
      labels.push_back(label);
    }
    watches_.push_back(item);
  }
  for (const ItemId item : history.extra()) {
    if (const Row row = row_if_liked(item); row != data::kNoRow) watches_.push_back(row);
  }
}

void Story::add_context(const Json* context, const data::Snapshot& data, const Reading& reading) {
  for_each_trait(data, data::UserId::kNone, context,
                 [&](Lexicon::Key key) { contexts_.push_back(reading.traits.row(key)); });
}

Moment Story::before(const Label& label, const Reading& reading) const {
  const auto watches = std::span(watches_).first(label.watches);
  const auto tokens_of_latest = [&](size_t searches) {
    return std::span(tokens_)
        .first(search_starts_[label.searches])
        .subspan(search_starts_[label.searches - std::min<size_t>(label.searches, searches)]);
  };
  return {.watches = watches.last(std::min(watches.size(), reading.watches)),
          .last = watches.last(watches.size() > untimed_ ? 1 : 0),
          .tokens = tokens_of_latest(reading.searches),
          .last_search = tokens_of_latest(1),
          .traits = traits_,
          .context = std::span(contexts_).first(label.end_of_context).subspan(label.first_context)};
}

Moment Story::now(const Json* context, const data::Snapshot& data, const Reading& reading) {
  Label end{.watches = static_cast<uint32_t>(watches_.size()),
            .searches = static_cast<uint32_t>(search_starts_.size() - 1),
            .first_context = static_cast<uint32_t>(contexts_.size())};
  add_context(context, data, reading);
  end.end_of_context = contexts_.size();
  return before(end, reading);
}

}  // namespace recsys::models
