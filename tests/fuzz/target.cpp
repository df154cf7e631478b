#include "target.hpp"

#include <map>
#include <set>

namespace recsys::test {

const Target& target_named(std::string_view name) {
  const std::map<std::string_view, const Target*> all{{"rules", &kRulesTarget},
                                                      {"options", &kOptionsTarget},
                                                      {"model", &kModelTarget},
                                                      {"import", &kImportTarget},
                                                      {"arrow", &kArrowTarget}};
  return *all.at(name);
}

Engine small_shop() {
  Engine engine("", {{"threads", 1}, {"memory_limit", 16'000'000}});
  engine.add(kSmallShop.events());
  engine.put_items(kSmallShop.item_attributes());
  engine.put_users(kSmallShop.user_attributes());
  return engine;
}

uint8_t pop_byte(std::string_view& input) {
  if (input.empty()) return 0;
  return std::exchange(input, input.substr(1)).front();
}

void check_refusal(recsys_status status, const std::string& message) {
  if (status == RECSYS_INTERNAL || status == RECSYS_NOT_APPLIED || message.empty() || message == "out of memory") {
    throw std::logic_error("the library blames itself: " + message);
  }
  static_cast<void>(Json(message).dump());
}

bool is_accepted(const std::function<void()>& call) {
  try {
    call();
    return true;
  } catch (const Failure& failure) {
    check_refusal(failure.status, failure.what());
    return false;
  }
}

void check_answer(const Answer& answer, size_t count) {
  const size_t distinct = std::set(answer.items.begin(), answer.items.end()).size();
  if (distinct != answer.items.size() || distinct > count) throw std::logic_error("an answer has too many items");
}

}  // namespace recsys::test
