#include "data/numbering.hpp"

#include "base/strings.hpp"

namespace recsys::data {

uint32_t Numbering::look_up(Space space, std::string_view name, std::string_view key) {
  if (const uint32_t known = known_[space].find(name); known != NameTable::kMissing) return known;
  const auto [entry, is_new] = new_numbers_[space].try_emplace(name, known_[space].size() + new_numbers_[space].size());
  if (is_new) {
    check_id(name, key, RECSYS_INVALID_DATA);
    push_string(new_names_[space], name);
  }
  return entry->second;
}

std::string Numbering::take_new_names() {
  std::string all;
  for (std::string& names : new_names_) push_string(all, std::exchange(names, {}));
  return all;
}

void for_each_name(std::string_view names, FunctionRef<void(Space, std::string_view)> visit) {
  for (const Space space : kSpaces) {
    for (std::string_view name = pop_string(names); !name.empty(); name = pop_string(names)) visit(space, name);
  }
}

}  // namespace recsys::data
