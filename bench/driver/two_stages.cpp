// youtube's second stage: its training, its network alone, and a whole query.

#include "base/random.hpp"
#include "data/dataset.hpp"
#include "driver.hpp"
#include "models/ensemble/ranker.hpp"
#include "models/ensemble/slate.hpp"
#include "nn/scales.hpp"

namespace recsys::bench {
namespace {

/// From the first report of the ranker's training to the first of whatever follows it.
struct StageTimer {
  static int32_t hear(const recsys_progress* progress, void* self) {
    auto& [start, end] = *static_cast<StageTimer*>(self);
    const bool is_ranker = std::string_view(progress->stage) == "the ranker";
    if (is_ranker && start == 0) start = progress->seconds;
    if (!is_ranker && start > 0 && end == 0) end = progress->seconds;
    return 0;
  }

  double start = 0;
  double end = 0;
};

/// With random weights and features, which cost what any others do.
double seconds_to_rank(const Json& arguments) {
  constexpr size_t kQueries = 2000;
  const size_t candidates = arguments.at("candidates");
  Random random(0);
  data::Dataset dataset;
  std::vector<data::ItemId> ids;
  while (ids.size() < arguments.at("items"))
    ids.push_back(data::ItemId{dataset.add_name(data::kItems, std::to_string(ids.size()))});
  compute::Matrix<float> features(candidates, models::Slate::width(1));
  for (float& feature : features.flat()) feature = random.normal();

  models::Weights tables;
  models::put_ids(tables, data::RowMap(ids), dataset.current());
  for (const char* name : {"tags", "traits"}) models::Lexicon::Census().put(tables, name, 0);
  tables.put("scales", nn::scales_of(features.view()));
  nn::Parameters parameters;
  const models::Ranker ranker(
      [&](const nn::Declaration& declared) { return parameters.add(declared, random); },
      {features.cols(), arguments.at("hidden"), arguments.at("embeddings"), tables, dataset.current()});
  random.shuffle(ids);
  const models::Asker asker{{ids.end() - 20, ids.end()}};
  std::vector<float> scores(candidates);
  return best_seconds([&] {
           for (size_t i = 0; i < kQueries; ++i) {
             ranker.score(dataset.current(), asker, std::span(ids).subspan(i % 64, candidates), features.view(),
                          scores);
           }
         }) /
         kQueries;
}

}  // namespace

Json two_stages(const Json& arguments) {
  const Input input;
  const Engine engine = open_with(input, nullptr, arguments);
  StageTimer timer;
  call(recsys_train, engine.get(), arguments.at("recipe").dump().c_str(), StageTimer::hear, &timer, nullptr);
  return {{"training", timer.end - timer.start},
          {"ranking", seconds_to_rank(arguments)},
          {"query", seconds_per_query(engine, std::span(input.users).first(1000), [](recsys_request&, size_t) {})}};
}

}  // namespace recsys::bench
