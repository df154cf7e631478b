#include "models/ensemble/member.hpp"

#include "base/error.hpp"

namespace recsys::models {
namespace {

constexpr size_t kMostMembers = 16;

Member read(Json given, bool is_rater, uint64_t seed) {
  if (given.is_string()) given = {{"model", given}};
  check_keys(given, "key of a member", {"model", "options", "seed", is_rater ? "weight" : "then"});
  given.emplace("seed", seed);
  Member member{Recipe::from(given)};
  const Kind& kind = *member.recipe.kind;
  if (kind.load == nullptr)
    fail(RECSYS_INVALID_ARGUMENT, "model", "a member needs a \"model\" other than {}", kind.name);
  if (is_rater && !kind.predicts_ratings)
    fail(RECSYS_INVALID_ARGUMENT, "raters", "{} does not predict ratings", kind.name);
  if (is_rater) {
    const Json weight = given.value("weight", Json(1));
    if (!weight.is_number() || weight <= 0 || weight > 1e6) refuse_value(weight, "weight", "a number above 0");
    member.weight = weight;
  }
  if (given.contains("then")) {
    if (!kind.resumes) fail(RECSYS_INVALID_ARGUMENT, "then", "{} cannot go on from earlier weights", kind.name);
    check_keys(given["then"], "key of \"then\"", {"epochs", "steps", "validation", "learning_rate", "average"});
    member.then = given["then"];
    member.then.emplace("steps", 0);
    member.recipe.options.with(member.then, "option");
  }
  return member;
}

}  // namespace

std::vector<Member> Member::all_in(const Options& options, std::string_view option, Random random) {
  const Json list = options.list(option);
  if (list.size() > kMostMembers) {
    fail(RECSYS_TOO_LARGE, option, "\"{}\" has {} models, and the limit is {}", option, list.size(), kMostMembers);
  }
  std::vector<Member> members;
  for (const Json& given : list) members.push_back(read(given, option == "raters", random.below(1000)));
  return members;
}

Json Member::to_json() const {
  Json json = recipe.to_json();
  if (weight) json["weight"] = *weight;
  if (!then.is_null()) json["then"] = then;
  return json;
}

Trained Member::finish(const data::Snapshot& data, const Means& means, const Weights* rehearsed) {
  if (then.is_null()) {
    Trained trained = recipe.train(data, means);
    recipe = trained.recipe;
    return trained;
  }
  Trained trained = Recipe{recipe.kind, recipe.options.with(then, "option"), recipe.seed}.train(data, means, rehearsed);
  then["steps"] = trained.recipe.options.integer("steps");
  return trained;
}

}  // namespace recsys::models
