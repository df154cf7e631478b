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

bool has_likes(const data::Snapshot& data) {
  for (data::EventIndex i = 0; i < data.event_count(); ++i) {
    if (data.is_liking(i)) return true;
  }
  return false;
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

/// Each item costs it a few passes over the likes, and it must learn twice.
bool can_afford_sparse_ease(const data::Snapshot& data, const Means& means, double seconds) {
  constexpr double kSecondsOfItemAndLike = 4e-10;
  return kSecondsOfItemAndLike * data.count(data::kItems) * data.kept_event_count() / means.workers.threads() <
         seconds / 5;
}

/// The likeliest to win comes first.
std::vector<Contender> sequence_models(const data::Snapshot& data) {
  const Contender gru4rec{"gru4rec", kSequences, {{"factors", 2}, {"learning_rate", 2}, {"dropout", 1.6}}};
  const Contender narm{"narm", kSequences, {{"factors", 2}, {"dropout", 1.5}}};
  const Contender sasrec{"sasrec", kSequences, {{"factors", 1.7}, {"learning_rate", 2}, {"dropout", 1.6}}};
  return is_mostly_sessions(data) ? std::vector{gru4rec, narm, sasrec} : std::vector{sasrec, gru4rec};
}

Contender session_knn_for(const data::Snapshot& data) {
  constexpr uint32_t kLongVisit = 20;
  Contender contender{"session-knn", kLight, {{"neighbours", 2}, {"decay", 1.4}, {"recent_items", 2}}};
  // Its queries cost as much as the neighbours' histories are long.
  if (data.kept_event_count() >
      kLongVisit * size_t{std::max(data.kept_count(data::kUsers), data.kept_count(data::kSessions))}) {
    contender.options = {{"neighbours", 64}, {"sample", 100}, {"depth", 50}};
  }
  return contender;
}

}  // namespace

std::vector<Contender> list_contenders(const Rehearsal& rehearsal, const Means& means, double seconds) {
  const data::Snapshot& data = rehearsal.past();
  std::vector<Contender> all{
      {"item-knn",
       kLight,
       {{"neighbours", 4}, {"shrink", 10}, {"activity_discount", 1.6}, {"popularity_discount", 1.6}}}};
  // Models of whole histories say little of the next step. There the best model of sequences must have its time first.
  const bool is_step_by_step = rehearsal.share_of_steps() > 0.5;
  const std::vector<Contender> sequential = sequence_models(data);
  if (is_step_by_step) all.push_back(sequential.front());
  if (rehearsal.is_by_time()) all.push_back(session_knn_for(data));
  if (has_attributes(data, data::kItems)) all.push_back({"content", kLight, {{"decay", 1.5}, {"popularity", 4}}});
  if (is_step_by_step) all.insert(all.end(), sequential.begin() + 1, sequential.end());
  const size_t most_for_ease = items_for_ease(means, seconds);
  if (!is_step_by_step && data.count(data::kItems) > most_for_ease && can_afford_sparse_ease(data, means, seconds)) {
    all.push_back({"sparse-ease",
                   kLight,
                   {{"neighbours", 2}, {"regularization", 2}, {"activity_discount", 1.4}, {"popularity", 1.3}}});
  }
  all.push_back({"low-pass", kLight, {{"factors", 2}, {"popularity", 1.5}}});
  all.push_back({"als", kLight, {{"factors", 2}, {"unobserved_weight", 2.5}, {"regularization", 1.7}}});
  all.push_back({"ease", kLight, {{"regularization", 3}, {"confidence_power", 2}}, {{"max_items", most_for_ease}}});

  if (rehearsal.is_by_time() && !is_step_by_step) all.insert(all.end(), sequential.begin(), sequential.end());

  const auto is_rich = [&](const data::Event& event) {
    return event.has(data::Event::kHasContext) || is_search(data, event);
  };
  if (rehearsal.is_by_time() && (has_attributes(data, data::kUsers) || share_of_events(data, is_rich) > 0)) {
    all.push_back({"youtube", kNetwork, {{"factors", 2}, {"learning_rate", 2}}, {{"ranker", false}}});
  }
  if (!is_step_by_step) {
    all.push_back({"mult-dae", kNetwork, {{"regularization", 3}}});
    all.push_back({"bpr", kNetwork, {{"factors", 2}, {"regularization", 2}}});
  }
  return all;
}

std::vector<Contender> rating_contenders(const Rehearsal& rehearsal) {
  const data::Snapshot& data = rehearsal.past();
  const std::vector<Knob> factor_knobs{{"factors", 2}, {"regularization", 1.6}, {"epochs", 2}};
  std::vector<Contender> all{
      {"mf", kLight, {}, {{"factors", 0}}}, {"mf", kLight, factor_knobs}, {"svd++", kLight, factor_knobs}};
  if (rehearsal.is_by_time()) all.push_back({"time-svd++", kLight, factor_knobs});
  all.push_back({"bpmf"});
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

Json ratings_by_rule_of_thumb() { return {{"model", "mf"}, {"options", {{"factors", 0}}}}; }

Json list_by_rule_of_thumb(const data::Snapshot& data) {
  constexpr size_t kEventsForFactors = 2000;
  if (!has_likes(data) && has_attributes(data, data::kItems)) return {{"model", "content"}};
  if (!has_likes(data) && data.rating_count() > 0) return ratings_by_rule_of_thumb();
  if (data.kept_count(data::kUsers) < data.kept_count(data::kSessions) / 4 &&
      data.kept_count(data::kUsers) < data.kept_event_count() / 100) {
    return {{"model", "session-knn"}};
  }
  // Where it knows nothing, item-knn leaves the answer to the fallbacks, and a factor model would guess.
  if (data.kept_event_count() < kEventsForFactors) return {{"model", "item-knn"}};
  return {{"model", "als"}, {"options", {{"factors", 64}}}};
}

}  // namespace recsys::models
