#include "tune/learning_curve.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "data/excerpt.hpp"
#include "tune/evaluate.hpp"
#include "tune/report.hpp"

namespace recsys::tune {
namespace {

/// Whole histories, so that sequences stay intact. A smaller share lies within each larger one.
data::Snapshot share_of_visitors(const data::Snapshot& data, double share, uint64_t seed) {
  // The splits draw on the visitor's own stream, and the exam on its first two forks.
  constexpr uint64_t kStream = 2;
  std::vector<bool> is_wanted(data.event_count());
  data::History history;
  for (const data::Visitor visitor : data::visitors_of(data)) {
    if (data::random_for(data, visitor, seed).fork(kStream).uniform() >= share) continue;
    history.load(data, visitor);
    for (const data::EventIndex index : history.events()) is_wanted[index] = true;
  }
  data::Excerpt excerpt(data.settings());
  excerpt.add_events(data, [&](data::EventIndex index) -> bool { return is_wanted[index]; });
  excerpt.add_attributes(data);
  return excerpt.snapshot();
}

}  // namespace

Json learning_curve(const Exam& exam, Trainer train, const Grades* with_all, const models::Means& means) {
  Json points = Json::array();
  const auto add = [&](double share, const data::Snapshot& learned, const Grades& grades) {
    points.push_back(describe(grades.metrics.front().estimate));
    points.back().update({{"share", share}, {"events", learned.kept_event_count()}});
  };
  const data::Snapshot& all = exam.split.train;
  for (const double share : {0.125, 0.25, 0.5, 1.0}) try {
      if (share == 1 && with_all != nullptr) {
        add(share, all, *with_all);
        break;
      }
      const data::Snapshot part = share < 1 ? share_of_visitors(all, share, exam.protocol.seed) : all;
      const models::Trained trained = train(part);
      serve::Deployment deployment = deploy(trained, exam);
      deployment.model = reload(trained, all, means.workers);
      add(share, part, sit(exam, deployment, means));
    } catch (const Error& error) {
      if (!models::is_fault_of_one_model(error)) throw;
    }
  return points;
}

}  // namespace recsys::tune
