// The ranker must not learn from candidates whose models had seen the answers. So the members first learn from the past
// alone and are asked about the latest slice, the ranker learns from that, and only then do they learn from everything.

#include "base/error.hpp"
#include "models/allotment.hpp"
#include "models/ensemble/ensemble.hpp"
#include "models/ensemble/item_facts.hpp"
#include "models/ensemble/ranker_options.hpp"
#include "models/ensemble/ranker_training.hpp"

namespace recsys::models {
namespace {

/// Of a budget: where the members and the ranker end. The members take about as long again on everything.
constexpr double kRehearsalShare = 0.4;
constexpr double kRankerShare = 0.6;
constexpr size_t kLeastLessons = 20;

void rehearse(Training& training, Cast& cast) {
  const Rehearsal rehearsal(training, rehearsal_plan(training.options));
  std::vector<Answers> answers;
  for (Member& member : cast.members) {
    const Allotment own(training, member.recipe.kind->name, kRehearsalShare * training.budget / cast.members.size());
    const Trained trained = member.recipe.train(rehearsal.past(), own.means);
    member.recipe = trained.recipe;
    cast.rehearsed.push_back(member.then.is_null() ? nullptr : trained.weights);
    if (!training.options.flag("ranker")) continue;
    answers.push_back(rehearsal.ask(trained, training.options.integer("depth"), training));
    training.notes.push_back(fmt::format("{} alone has an ndcg@{} of {:.4f} on held-out events",
                                         member.recipe.kind->name, Rehearsal::kCutoff,
                                         rehearsal.ndcg(answers.back(), true)));
  }
  if (answers.empty()) return;

  std::vector<const Answers*> all;
  all.reserve(answers.size());
  for (const Answers& one : answers) all.push_back(&one);
  const RankerLessons lessons(training, rehearsal, all);
  if (lessons.size() < kLeastLessons) {
    fail(RECSYS_UNSUITABLE_DATA, "ranker",
         R"({} has too little to learn a ranker from: of its held-out queries, {} have a liked item among the )"
         R"(candidates, and it needs {}; set "ranker" to false)",
         training.model, lessons.size(), kLeastLessons);
  }
  RankerLessons::Fitted fitted = lessons.fit(training, kRankerShare);
  training.notes.push_back(fmt::format("the ranker has an ndcg@{} of {:.4f} there", Rehearsal::kCutoff, fitted.ndcg));
  cast.ranker = std::move(fitted.weights);
}

Weights train_ensemble(Training& training) {
  Options& options = training.options;
  const bool has_ranker = options.flag("ranker");
  if (options.list("members").empty()) options.set("members", has_ranker ? Json{"als", "item-knn"} : Json{"als"});
  Cast cast{.members = Member::all_in(options, "members", training.random.fork(4)),
            .raters = Member::all_in(options, "raters", training.random.fork(5))};
  if (!cast.raters.empty() && std::isfinite(training.budget)) cast.seconds_for_raters = training.budget / 5;
  if (!has_ranker && cast.members.size() > 1) {
    fail(RECSYS_INVALID_ARGUMENT, "members", R"(without the "ranker", an ensemble has one of "members", not {})",
         cast.members.size());
  }
  if (has_ranker || !cast.members[0].then.is_null()) {
    training.likes();  // The plainest faults come first.
    rehearse(training, cast);
  }
  return perform(training, std::move(cast));
}

}  // namespace

Weights perform(Training& training, Cast cast) {
  Weights weights;
  cast.rehearsed.resize(cast.members.size());
  const auto finish_all = [&](std::vector<Member>& members, std::string_view option, bool are_rehearsed,
                              double deadline) {
    Json recipes = Json::array();
    // The first matters most, so it comes last, and gets whatever time the others left.
    for (size_t i = members.size(); i-- > 0;) {
      // A member that was rehearsed has its steps fixed, and the ranker counts on its being the same again.
      const bool is_fixed = are_rehearsed && members[i].then.is_null();
      const double seconds = is_fixed ? INFINITY : (deadline - training.clock.seconds()) / (i + 1);
      const Weights* const start = members[i].then.is_null() ? nullptr : cast.rehearsed[i].get();
      const Allotment own(training, members[i].recipe.kind->name, seconds);
      const Trained trained = members[i].finish(training.data, own.means, start);
      weights.put_part(fmt::format("{}.{}", option, i), *trained.weights);
      recipes[i] = members[i].to_json();
    }
    training.options.set(option, recipes);
  };
  finish_all(cast.members, "members", cast.ranker.has_value(), training.budget - cast.seconds_for_raters);
  finish_all(cast.raters, "raters", false,
             std::max(training.budget, training.clock.seconds() + cast.seconds_for_raters));
  if (cast.ranker) {
    weights.put_part("ranker", *cast.ranker);
    weights.put_part("facts", ItemFacts::of(training.data, training.workers));
  }
  return weights;
}

Kind ensemble() {
  std::vector<Option> options{
      Option::list("members", "The recipes or the names of the models that propose items. Empty: als and item-knn."),
      Option::list("raters", R"(Those of the models whose predicted ratings are averaged, each with a "weight".)"),
      Option::flag("ranker", true,
                   "Rank the members' candidates. Otherwise there is one member, and it answers alone.")};
  std::ranges::move(ranker_options(false), std::back_inserter(options));
  return {"ensemble", "Any models, combined by a learned ranker. It is what auto usually chooses.", options,
          train_ensemble, load_ensemble};
}

}  // namespace recsys::models
