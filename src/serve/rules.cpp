#include "serve/rules.hpp"

#include <array>
#include <nlohmann/json.hpp>

#include "base/json.hpp"
#include "base/per_thread.hpp"

namespace recsys::serve {

Rules Rules::compile(std::string_view defaults, std::string_view given) {
  Json all = parse_object(defaults, "default_rules");
  all.update(parse_object(given, "rules"));
  check_keys(all, "rule", {"slot", "seen", "sources"});

  Rules rules;
  if (all.contains("slot")) rules.slot = name_from(all["slot"], "slot");
  if (all.contains("seen")) {
    rules.seen = choose(all["seen"], "seen", {"exclude", "allow"}) == 0 ? Seen::kExclude : Seen::kAllow;
  }
  if (all.contains("sources")) {
    if (!all["sources"].is_array()) refuse_value(all["sources"], "sources", "a list");
    rules.sources.reset();
    for (const Json& source : all["sources"]) {
      rules.sources.set(choose(source, "sources", {"model", "neighbours", "trending"}));
    }
  }
  return rules;
}

const Rules& Rules::cached(std::string_view defaults, std::string_view given) {
  struct Entry {
    std::string defaults = "{}";
    std::string given = "{}";
    Rules rules;
  };
  struct Cache {
    std::array<Entry, 16> entries;
    size_t misses = 0;
  };
  auto& cache = per_thread<Cache>();

  for (const Entry& entry : cache.entries) {
    if (entry.given == given && entry.defaults == defaults) return entry.rules;
  }
  Rules rules = compile(defaults, given);
  Entry& oldest = cache.entries[cache.misses++ % cache.entries.size()];
  oldest = {std::string(defaults), std::string(given), std::move(rules)};
  return oldest.rules;
}

}  // namespace recsys::serve
