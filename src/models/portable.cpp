#include "models/portable.hpp"

#include "models/ensemble/item_facts.hpp"
#include "models/ensemble/member.hpp"

namespace recsys::models {

void require_portable(const Recipe& recipe) {
  const auto require = [](const Kind& kind) {
    if (!kind.reads_live_events) return;
    fail(RECSYS_UNSUITABLE_DATA, "model",
         R"({} answers from other visitors' events, so a model that uses it cannot be exported; with "exportable": )"
         R"(true, auto chooses one that can)",
         kind.name);
  };
  require(*recipe.kind);
  if (recipe.options.declares("models")) {
    for (const Json& model : recipe.options.list("models")) require(find_kind(model));
  }
  if (recipe.options.declares("members")) {
    for (const Member& member : Member::all_in(recipe.options, "members")) require_portable(member.recipe);
  }
}

void make_portable(Weights& weights, const data::Snapshot& data) {
  constexpr std::string_view kFacts = "/item.facts";
  std::vector<std::string> parts;
  for (const auto& [name, tensor] : weights.tensors) {
    if (name.ends_with(kFacts)) parts.push_back(name.substr(0, name.size() - kFacts.size()));
  }
  for (const std::string& part : parts) {
    Weights facts = weights.part(part);
    ItemFacts::freeze_paces(facts, data);
    weights.put_part(part, facts);
  }
}

}  // namespace recsys::models
