// YouTube's two stages (Covington et al. 2016). With both, it is an ensemble whose one member is the first stage.

#include <nlohmann/json.hpp>

#include "base/immortal.hpp"
#include "models/ensemble/ensemble.hpp"
#include "models/ensemble/ranker_options.hpp"
#include "models/neural/fitting.hpp"
#include "models/youtube/first_stage.hpp"

namespace recsys::models {
namespace {

const Kind& two_stages() {
  static const Kind& kind = immortal(ensemble());
  return kind;
}

Options as_ensemble(const Options& options) {
  Json first_stage = options.to_json();
  Options both(two_stages().options);
  for (const Option& option : two_stages().options) {
    if (options.declares(option.name)) both.set(option.name, first_stage[std::string(option.name)]);
  }
  first_stage["ranker"] = false;
  both.set("members", Json::array({{{"model", "youtube"}, {"options", first_stage}}}));
  return both;
}

Weights train_youtube(Training& training) {
  if (!training.options.flag("ranker")) return train_first_stage(training);
  const Options own = std::exchange(training.options, as_ensemble(training.options));
  Weights weights = two_stages().train(training);
  Json chosen = training.options.list("members")[0]["options"];
  chosen.update({{"ranker", true}, {"ranker_steps", training.options.integer("ranker_steps")}});
  training.options = own.with(chosen, "option");
  return weights;
}

std::unique_ptr<Model> load_youtube(const Loading& loading) {
  if (!loading.options.flag("ranker")) return load_first_stage(loading);
  return load_ensemble({loading.weights, as_ensemble(loading.options), loading.data, loading.workers});
}

}  // namespace

Kind youtube() {
  std::vector<Option> options{
      Option::integer("factors", 0, 0, 1024,
                      "The width of each vector, rounded up to a multiple of 16. 0: chosen from the data."),
      Option::integer("layers", 2, 0, 4, "The first stage's hidden layers, each twice as wide as the next."),
      Option::integer("watches", 50, 1, 10000, "How many of the latest likings are averaged."),
      Option::integer("searches", 5, 0, 1000, "How many of the latest searches have their words averaged."),
      Option::flag("example_age", true, "Tell the network how old each example is, so that it predicts for today."),
      Option::integer("examples_per_user", 50, 1, 1e6, "The most examples that a visitor gives to an epoch."),
      Option::integer("samples", 0, 0, 1e7, "Negative items drawn for each batch. 0: chosen from the data."),
      Option::real("dropout", 0.1, 0, 0.95, "The share of the first stage's input that training hides."),
      Option::flag("ranker", true, "Rank the first stage's candidates by the second.")};
  options = with_fitting_options(std::move(options), 20, 0.1);
  std::ranges::move(ranker_options(true), std::back_inserter(options));
  return {"youtube", "Candidates from watches, searches and context, ranked by their expected value. For rich logs.",
          options, train_youtube, load_youtube};
}

}  // namespace recsys::models
