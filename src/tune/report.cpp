#include "tune/report.hpp"

#include <fmt/chrono.h>

#include <nlohmann/json.hpp>

namespace recsys::tune {
namespace {

std::string split_in_words(const data::Split& split, const data::Holdout& holdout) {
  const double percent = 100 * holdout.share;
  switch (holdout.by) {
    case data::Holdout::By::kTime:
      return fmt::format("the events from {:%F %T} UTC on are held out",
                         fmt::gmtime(static_cast<std::time_t>(*split.from)));
    case data::Holdout::By::kLast:
      return "each visitor's last item is held out";
    case data::Holdout::By::kRandom:
      return fmt::format("a random {:g}% of each visitor's items is held out", percent);
    case data::Holdout::By::kNewUsers:
      break;
  }
  return fmt::format("{:g}% of the visitors arrive after training, and a random fifth of their items is held out",
                     percent);
}

Json describe_split(const data::Split& split, const std::optional<data::Holdout>& holdout) {
  Json described{{"name", holdout ? name_of(holdout->by) : "given"},
                 {"summary", holdout ? split_in_words(split, *holdout) : "the test events were given"},
                 {"train_events", split.train.kept_event_count()},
                 {"test_events", split.test.kept_event_count()}};
  if (split.from) described["from"] = *split.from;
  return described;
}

std::string_view task_in_words(Task task) {
  if (task == Task::kRating) return "a prediction of each held-out rating";
  return task == Task::kList ? "one list for each visitor, against the held-out items that they liked"
                             : "a list before each held-out liking, given those before it";
}

std::string candidates_in_words(const Exam& exam) {
  switch (exam.protocol.candidates) {
    case Protocol::Candidates::kSampled:
      return fmt::format("the targets and {} random unseen items", exam.protocol.negatives);
    case Protocol::Candidates::kShown:
      return "the targets and the items that were shown but not liked";
    case Protocol::Candidates::kAll:
      break;
  }
  return fmt::format("the whole catalogue of {} items", exam.split.known.catalogue_size());
}

std::string_view variants_in_words(Task task) {
  return task == Task::kRating ? "means over ratings; predictions are clipped to the rating scale"
                               : "means over lists; binary gains; recall is over all targets, while capped_recall, map "
                                 "and ndcg are over as many as fit the list";
}

/// What would mislead a reader who took the figures at face value.
std::vector<std::string> warnings_about(const Exam& exam, const Json& rules) {
  constexpr double kWorthSaying = 0.1;
  constexpr size_t kFewVisitors = 30;
  const Exam::Counts& counts = exam.counts;
  const Task task = exam.protocol.task;
  std::vector<std::string> notes;
  const auto note_share = [&](size_t part, size_t whole, std::string_view what) {
    const double share = static_cast<double>(part) / whole;
    if (share >= kWorthSaying) notes.push_back(fmt::format("{:.0f}% of the {}", 100 * share, what));
  };
  if (task != Task::kNext) {
    note_share(counts.unknown_visitors, exam.papers.size(),
               "visitors have no history, so no model can know them; \"known_only\" leaves them out");
  }
  note_share(counts.unknown_targets, counts.targets,
             "targets are items that training never met; \"known_only\" leaves them out");
  if (task != Task::kRating && rules["seen"] == "exclude") {
    note_share(counts.seen_targets, counts.targets,
               R"(targets were seen before, and count as misses unless the rules say "seen": "allow")");
  }
  if (exam.protocol.candidates == Protocol::Candidates::kSampled) {
    notes.emplace_back("sampled negatives flatter every model, and can change their order");
  }
  if (exam.papers.size() < kFewVisitors) notes.emplace_back("with so few visitors, the intervals are too narrow");
  return notes;
}

}  // namespace

Json describe(const data::Estimate& estimate) { return {{"value", estimate.value()}, {"margin", estimate.margin()}}; }

Json describe(const Exam& exam, const std::optional<data::Holdout>& holdout) {
  const Protocol& protocol = exam.protocol;
  const Exam::Counts& counts = exam.counts;
  Json rules = Json::parse(protocol.rules);
  rules.erase("slot");
  Json described{{"split", describe_split(exam.split, holdout)},
                 {"task", {{"name", name_of(protocol.task)}, {"summary", task_in_words(protocol.task)}}},
                 {"variants", variants_in_words(protocol.task)},
                 {"counts",
                  {{"visitors", exam.papers.size()},
                   {"cases", counts.cases},
                   {"targets", counts.targets},
                   {"skipped_visitors", counts.skipped_visitors},
                   {"unknown_visitors", counts.unknown_visitors},
                   {"unknown_targets", counts.unknown_targets},
                   {"seen_targets", counts.seen_targets}}},
                 {"notes", warnings_about(exam, rules)}};
  if (protocol.task != Task::kRating) {
    described.update({{"candidates", candidates_in_words(exam)}, {"rules", rules}, {"at", protocol.cutoffs}});
  }
  return described;
}

Json describe(const Grades& grades, const Grades* baseline, Task task) {
  Json described{{"latency", {{"median", grades.median_seconds}, {"p99", grades.p99_seconds}}}};
  for (size_t i = 0; i < grades.metrics.size(); ++i) {
    const auto& [name, estimate] = grades.metrics[i];
    Json& metric = described["metrics"][name] = describe(estimate);
    if (baseline != nullptr) metric["difference"] = describe(estimate - baseline->metrics[i].estimate);
  }
  for (const auto& [from, to, visitors, estimate] : grades.groups) {
    Json& group = described["groups"].emplace_back(describe(estimate));
    group.update({{"from", from}, {"to", to ? Json(*to) : Json()}, {"visitors", visitors}});
  }
  if (task != Task::kRating) described.update({{"coverage", grades.coverage}, {"from_model", grades.from_model}});
  return described;
}

}  // namespace recsys::tune
