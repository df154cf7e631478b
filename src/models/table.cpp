#include "models/table.hpp"

namespace recsys::models {

// A model is one file that defines its function, and one row here.
Kind popular();
Kind item_knn();
Kind session_knn();
Kind ease();
Kind als();
Kind bpr();
Kind fism();
Kind mf();
Kind svdpp();

std::span<const Kind> all_kinds() {
  static const std::vector<Kind> kinds{
      popular(), item_knn(), session_knn(), ease(), als(), bpr(), fism(), mf(), svdpp(),
  };
  return kinds;
}

const Kind& find_kind(const Json& name) {
  std::vector<std::string_view> names;
  for (const Kind& kind : all_kinds()) names.push_back(kind.name);
  return all_kinds()[choose(name, "model", names)];
}

}  // namespace recsys::models
