#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/engine.hpp"
#include "support/shop.hpp"

namespace recsys::test {

/// One of our readers, as a fuzzer sees it.
struct Target {
  /// The input's first bytes may choose how the rest is read. It throws where the reader breaks a promise.
  void (*read)(std::string_view input);
  std::vector<std::string> (*seeds)();
};

extern const Target kRulesTarget, kOptionsTarget, kModelTarget, kImportTarget, kArrowTarget;

/// "rules", "options", "model", "import" or "arrow".
const Target& target_named(std::string_view name);

inline const Shop kSmallShop{.users = 64, .items = 40, .events_per_user = 10};

/// In memory, on one thread, with the small shop's events and attributes.
Engine small_shop();

/// Takes a byte off the input; 0 at its end.
uint8_t pop_byte(std::string_view& input);

/// False if `call` is refused. A refusal must blame the input, and say why in UTF-8.
bool is_accepted(const std::function<void()>& call);
void check_refusal(recsys_status status, const std::string& message);

/// Whatever the rules or the model, an answer has distinct items, no more than were asked for.
void check_answer(const Answer& answer, size_t count = 10);

}  // namespace recsys::test
