#include "models/automatic/contenders.hpp"

#include <algorithm>
#include <cmath>

#include "models/youtube/story.hpp"

namespace recsys::models {
namespace {

using enum Contender::Cost;

/// Of a sample of the events.
double share_of_events(const data::Snapshot& data, FunctionRef<bool(const data::Event&)> counts) {
  constexpr uint32_t kSample = 10000;
  const uint32_t sample = std::min(kSample, data.event_count());
  double count = 0;
  for (uint64_t i = 0; i < sample; ++i) count += counts(data.event(i * data.event_count() / sample)) ? 1 : 0;
  return count / std::max(1U, sample);
}

bool is_mostly_sessions(const data::Snapshot& data) {
  return share_of_events(data, [](const data::Event& event) { return event.session != data::SessionId::kNone; }) > 0.5;
}

bool has_attributes(const data::Snapshot& data, data::Space space) {
  return data.attributes(space).descriptions().described() > 0;
}

/// Its inverse takes about a tenth of the seconds, at 50 GFLOP/s for each thread, and fits the memory.
size_t items_for_ease(const Means& means, double seconds) {
  constexpr double kMostItems = 12000;
  const double by_time = std::cbrt(seconds / 10 * 5e10 * means.workers.threads());
  return static_cast<size_t>(std::max(1.0, std::min({kMostItems, by_time, std::sqrt(means.memory_limit / 24.0)})));
}

void add_sequence_models(const data::Snapshot& data, std::vector<Contender>& all) {
  const Contender gru4rec{"gru4rec", kNetwork, {{"factors", 2}, {"learning_rate", 2}, {"dropout", 1.6}}};
  const Contender narm{"narm", kNetwork, {{"factors", 2}, {"dropout", 1.5}}};
  const Contender sasrec{"sasrec", kNetwork, {{"factors", 1.7}, {"learning_rate", 2}, {"dropout", 1.6}}};
  if (is_mostly_sessions(data)) {
    all.insert(all.end(), {gru4rec, narm, sasrec});
  } else {
    all.insert(all.end(), {sasrec, gru4rec});
  }
}

}  // namespace

std::vector<Contender> list_contenders(const Rehearsal& rehearsal, const Means& means, double seconds) {
  const data::Snapshot& data = rehearsal.past();
  std::vector<Contender> all{
      {"item-knn",
       kLight,
       {{"neighbours", 4}, {"shrink", 10}, {"activity_discount", 1.6}, {"popularity_discount", 1.6}}}};
  if (rehearsal.is_by_time())
    all.push_back({"session-knn", kLight, {{"neighbours", 2}, {"decay", 1.4}, {"recent_items", 2}}});
  if (has_attributes(data, data::kItems)) all.push_back({"content", kLight, {{"decay", 1.5}, {"popularity", 4}}});

  const bool is_step_by_step = rehearsal.share_of_steps() > 0.5;
  // Models of whole histories say little of the next step, so there they come after the models of sequences.
  if (is_step_by_step) add_sequence_models(data, all);
  all.push_back({"als", kLight, {{"factors", 2}, {"unobserved_weight", 2.5}, {"regularization", 1.7}}});
  all.push_back({"ease",
                 kLight,
                 {{"regularization", 3}, {"confidence_power", 2}},
                 {{"max_items", items_for_ease(means, seconds)}}});

  const auto is_rich = [&](const data::Event& event) {
    return event.has(data::Event::kHasContext) || is_search(data, event);
  };
  if (rehearsal.is_by_time() && (has_attributes(data, data::kUsers) || share_of_events(data, is_rich) > 0)) {
    all.push_back({"youtube", kNetwork, {{"factors", 2}, {"learning_rate", 2}}, {{"ranker", false}}});
  }
  if (!is_step_by_step) {
    all.push_back({"bpr", kNetwork, {{"factors", 2}, {"regularization", 2}}});
    all.push_back({"mult-dae", kNetwork, {{"regularization", 3}}});
  }
  return all;
}

std::vector<Contender> rating_contenders(const Rehearsal& rehearsal) {
  const data::Snapshot& data = rehearsal.past();
  const std::vector<Knob> factor_knobs{{"factors", 2}, {"regularization", 1.6}, {"epochs", 2}};
  std::vector<Contender> all{
      {"mf", kLight, {}, {{"factors", 0}}}, {"mf", kLight, factor_knobs}, {"svd++", kLight, factor_knobs}};
  if (rehearsal.is_by_time()) all.push_back({"time-svd++", kLight, factor_knobs});
  all.push_back({"autorec", kLight, {{"regularization", 2}}});
  const auto is_review = [](const data::Event& event) {
    return event.has(data::Event::kHasText) && event.has(data::Event::kHasRating);
  };
  if (share_of_events(data, is_review) > 0.1 ||
      (has_attributes(data, data::kUsers) && has_attributes(data, data::kItems))) {
    all.push_back({"a3ncf", kLight, {{"regularization", 2}}});
  }
  if (rehearsal.is_by_time()) all.push_back({"rrn", kNetwork, {{"network_regularization", 4}}});
  return all;
}

Json list_by_rule_of_thumb(const data::Snapshot& data) {
  constexpr size_t kEventsForFactors = 2000;
  if (data.event_count() == 0 && has_attributes(data, data::kItems)) return {{"model", "content"}};
  if (data.count(data::kUsers) < data.count(data::kSessions) / 4 &&
      data.count(data::kUsers) < data.event_count() / 100) {
    return {{"model", "session-knn"}};
  }
  // Where it knows nothing, item-knn leaves the answer to the fallbacks, and a factor model would guess.
  if (data.event_count() < kEventsForFactors) return {{"model", "item-knn"}};
  return {{"model", "als"}, {"options", {{"factors", 64}}}};
}

}  // namespace recsys::models
