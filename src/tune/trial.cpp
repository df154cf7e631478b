#include "tune/trial.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "data/excerpt.hpp"
#include "tune/evaluate.hpp"
#include "tune/report.hpp"

namespace recsys::tune {
namespace {

using data::EventIndex;

/// The exam begins where a fifth of the new likings and ratings are left. Impressions would dilute a share of all
/// events. There is a cap, since what is held out here the challenger never learns.
EventIndex start_of_exam(const data::Snapshot& data, EventIndex learned) {
  constexpr size_t kOneIn = 5;
  constexpr size_t kMostHeldOut = 5000;
  std::vector<EventIndex> telling;
  for (EventIndex index = data.event_count(); index > learned && telling.size() < kOneIn * kMostHeldOut;) {
    --index;
    if (data.is_liking(index) || data.event(index).has(data::Event::kHasRating)) telling.push_back(index);
  }
  if (telling.empty()) {
    fail(RECSYS_UNSUITABLE_DATA, "", "there is nothing to judge a new model on: no new event is a liking or a rating");
  }
  return telling[(telling.size() - 1) / kOneIn];
}

data::Split split_by_arrival(const data::Snapshot& data, EventIndex start, models::Progress progress) {
  const auto side = [&](bool is_past) {
    constexpr EventIndex kEventsInStep = 65536;
    data::Excerpt excerpt(data.settings());
    excerpt.add_events(data, [&](EventIndex index) {
      if (index % kEventsInStep == 0) progress("splitting", static_cast<double>(index) / data.event_count());
      return (index < start) == is_past;
    });
    if (is_past) excerpt.add_attributes(data);
    return excerpt.snapshot();
  };
  const data::Snapshot past = side(true);
  return {past, past, side(false)};
}

/// With the task and the rules that recsys_evaluate would choose for the served model.
Exam set_exam(const data::Snapshot& data, const serve::Deployment& served, EventIndex learned, models::Means& means) {
  set_memory_aside_for_split(data, means);
  data::Split split = split_by_arrival(data, start_of_exam(data, learned), means.progress);
  const serve::State state = serving(data, served);
  Protocol protocol = Plan::from(Json::object(), state, &split.test).protocol;
  return {std::move(split), std::move(protocol)};
}

}  // namespace

Trial::Trial(const data::Snapshot& data, const serve::Deployment& served, EventIndex learned, models::Means& means)
    : exam_(set_exam(data, served, learned, means)) {}

std::pair<bool, Json> Trial::judge(const Grades& served, const Grades& challenger) const {
  const auto& [metric, before] = served.metrics.front();
  const data::Estimate& after = challenger.metrics.front().estimate;
  const data::Estimate difference = after - before;
  return {exam_.protocol.task == Task::kRating ? difference.value() <= 0 : difference.value() >= 0,
          {{"task", name_of(exam_.protocol.task)},
           {"metric", metric},
           {"old", before.value()},
           {"new", after.value()},
           {"margin", difference.margin()},
           {"held_out", exam_.split.test.event_count()},
           {"visitors", exam_.papers.size()}}};
}

}  // namespace recsys::tune
