#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/estimate.hpp"
#include "models/recipe.hpp"
#include "serve/request.hpp"
#include "serve/state.hpp"
#include "tune/exam.hpp"

namespace recsys::tune {

/// How one model did in an exam.
struct Grades {
  struct Metric {
    std::string name;  ///< As "ndcg@10".
    data::Estimate estimate;
  };

  /// The cases whose visitors had a history of so many events, with their first metric.
  struct Group {
    size_t from;
    std::optional<size_t> to;
    size_t visitors;
    data::Estimate estimate;
  };

  /// The first is the one to choose by: NDCG at the first cutoff, or RMSE.
  std::vector<Metric> metrics;
  std::vector<Group> groups;       ///< Those that have a case.
  std::vector<uint32_t> listings;  ///< By item of the known data: how many lists hold it.
  double coverage = 0;             ///< The share of the catalogue that is in some list.
  double from_model = 0;           ///< The share of the answers' items that the model gave, and not a fallback.
  double median_seconds = 0;
  double p99_seconds = 0;
};

/// A state with that one model, in the default slot.
serve::State serving(const data::Snapshot& data, const serve::Deployment& deployment);

/// A model that was trained on the exam's training data, ready to sit it.
serve::Deployment deploy(const models::Trained& trained, const Exam& exam);

/// The same model, loaded for data that numbers its ids in another way.
std::shared_ptr<const models::Model> reload(const models::Trained& trained, const data::Snapshot& data,
                                            compute::Workers& workers);

/// Puts every question to the serving code, with `deployment` in the default slot. But for the latencies, the grades do
/// not depend on the threads.
Grades sit(const Exam& exam, const serve::Deployment& deployment, const models::Means& means);

/// Up to `count` items of the paper's first list, or of its predictions. The strings are the exam's.
std::vector<serve::Pick> first_picks(const Exam& exam, const serve::Deployment& deployment, const Paper& paper,
                                     size_t count);

}  // namespace recsys::tune
