#include "serve/state.hpp"

#include "base/error.hpp"
#include "base/immortal.hpp"
#include "base/strings.hpp"

namespace recsys::serve {

const Deployment& find_slot(const Slots& slots, std::string_view slot) {
  static const auto& untrained = immortal(Deployment());
  if (const auto found = slots.find(slot); found != slots.end()) return found->second;
  if (slot == kDefaultSlot) return untrained;
  std::vector<std::string_view> names{kDefaultSlot};
  for (const auto& trained : slots) {
    if (trained.first != kDefaultSlot) names.emplace_back(trained.first);
  }
  fail(RECSYS_NOT_FOUND, "slot", "no model was trained into the slot \"{}\"; {}", slot, suggest(slot, names));
}

}  // namespace recsys::serve
