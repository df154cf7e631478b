#include "tune/evaluate.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "models/allotment.hpp"
#include "tune/breakdown.hpp"
#include "tune/learning_curve.hpp"
#include "tune/report.hpp"
#include "tune/writing.hpp"

namespace recsys::tune {
namespace {

/// Splits the data and sets the exam, and takes the memory that they need out of `means`.
Exam prepare(const Plan& plan, const data::Snapshot& data, const data::Snapshot* test, models::Means& means) {
  set_memory_aside_for_split(test != nullptr ? *test : data, means);
  if (data.kept_event_count() == 0)
    fail(RECSYS_UNSUITABLE_DATA, "", "there is nothing to evaluate on: there are no events");
  means.progress("splitting", 0);
  return {test != nullptr ? data::Split::given(data, *test) : data::Split::of(data, *plan.holdout), plan.protocol};
}

/// Trains the entrant unless it is served already, and says in `row` what was trained, and what lies behind its grades.
Grades enter(const Entrant& entrant, const Plan& plan, const Exam& exam, const Breakdown& breakdown,
             WritingExam& writing, const models::Means& shared, Json& row) {
  const models::Allotment own(shared, entrant.name, entrant.budget);
  const models::Means& means = own.means;
  const auto train = [&](const data::Snapshot& data) { return entrant.recipe.train(data, means); };
  serve::Deployment deployment;
  if (entrant.served != nullptr) {
    const Json report = Json::parse(entrant.served->report);
    row.update({{"recipe", report["recipe"]}, {"train_seconds", report["seconds"]}, {"notes", report["notes"]}});
    deployment = *entrant.served;
  } else {
    const models::Trained trained = train(exam.split.train);
    row.update({{"recipe", trained.recipe.to_json()}, {"train_seconds", trained.seconds}, {"notes", trained.notes}});
    deployment = deploy(trained, exam);
  }
  Grades grades = sit(exam, deployment, means);
  row.update(breakdown.describe(deployment, grades));
  writing.sit(entrant.name, deployment, means);
  deployment = {};  // The next models need its memory.
  if (plan.has_learning_curves) {
    row["learning_curve"] = learning_curve(exam, train, entrant.served != nullptr ? nullptr : &grades, means);
  }
  return grades;
}

}  // namespace

void set_memory_aside_for_split(const data::Snapshot& data, models::Means& means) {
  constexpr size_t kBytesPerEvent = 64;
  const size_t bytes = kBytesPerEvent * data.kept_event_count();
  if (bytes >= means.memory_limit) {
    fail(RECSYS_OUT_OF_MEMORY, "memory_limit", "the split needs {:.1f} MB, and \"memory_limit\" is {:.1f} MB",
         static_cast<double>(bytes) / 1e6, static_cast<double>(means.memory_limit) / 1e6);
  }
  means.memory_limit -= bytes;
}

Json evaluate(const serve::State& state, const data::Snapshot* test, const Json& options, const models::Means& means) {
  const Plan plan = Plan::from(options, state, test);
  models::Means left = means;
  const Exam exam = prepare(plan, state.data, test, left);

  Json report = describe(exam, plan.holdout);
  const Breakdown breakdown(exam, plan.samples);
  report.update(breakdown.describe());
  WritingExam writing(exam);
  std::optional<Grades> baseline;
  for (const Entrant& entrant : plan.entrants) {
    Json row{{"name", entrant.name}};
    try {
      Grades grades = enter(entrant, plan, exam, breakdown, writing, left, row);
      row.update(describe(grades, baseline ? &*baseline : nullptr, exam.protocol.task));
      if (!baseline) baseline = std::move(grades);
    } catch (const Error& error) {
      if (!baseline || !models::is_fault_of_one_model(error)) throw;
      row["error"] = error.what();
    }
    report["models"].push_back(std::move(row));
  }
  report.update(writing.describe());
  return report;
}

}  // namespace recsys::tune
