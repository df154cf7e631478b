#include "engine/runtime.hpp"

#include <nlohmann/json.hpp>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/immortal.hpp"
#include "compute/machine.hpp"

namespace recsys::engine {
namespace {

std::span<const Option> plain_options() {
  static const auto& options = immortal(std::vector<Option>{
      Option::integer("threads", 0, 0, 4096, "Threads for training and batches of queries. 0: one per core."),
      Option::integer("memory_limit", 0, 0, 1e15, "Bytes that one training may use. 0: 3/4 of all there is."),
      Option::choice("durability", {"full", "process"}, "Whether a write survives a power loss, or only a crash."),
      Option::real("busy_timeout", 5, 0, 86400, "Seconds to wait for another process's write."),
      Option::flag("read_only", false, "Refuse every write."),
      Option::flag("create", true, "Create the file if it is missing."),
  });
  return options;
}

std::span<const Option> retrain_options() {
  static const auto& options = immortal(std::vector<Option>{
      Option::integer("events", 0, 0, 4e9, "Retrain once so many events have arrived. 0: not by their number."),
      Option::real("age", kSecondsPerDay, 1, 1e10, "Retrain after so many seconds, if any event has arrived."),
      Option::integer("threads", 1, 1, 4096, "Threads for a retrain."),
      Option::real("budget", 0, 0, 1e10, "Seconds for a retrain. 0: the budget that the model was asked for with."),
  });
  return options;
}

Options read_plain(Json given) {
  check_keys(given, "option", Runtime::keys());
  given.erase("retrain");
  return Options(plain_options()).with(given, "option");
}

std::optional<Options> read_retrain(const Json& given, const Options& plain) {
  if (given == false) return std::nullopt;
  if (given != true && !given.is_object()) refuse_value(given, "retrain", "true, false or an object");
  if (plain.flag("read_only")) {
    fail(RECSYS_INVALID_ARGUMENT, "retrain", R"("retrain" stores models, which "read_only" forbids)");
  }
  if (plain.integer("threads") == 1) {
    fail(RECSYS_INVALID_ARGUMENT, "retrain",
         R"("retrain" needs a thread, and "threads": 1 starts none; raise it, or train when you choose)");
  }
  return Options(retrain_options()).with(given == true ? Json::object() : given, "key of \"retrain\"");
}

}  // namespace

std::vector<std::string_view> Runtime::keys() {
  std::vector<std::string_view> keys{"retrain"};
  for (const Option& option : plain_options()) keys.push_back(option.name);
  return keys;
}

Runtime::Runtime(const Json& given)
    : options(read_plain(given)),
      retrain(read_retrain(given.value("retrain", Json(false)), options)),
      training_workers(options.integer("threads")),
      query_workers(options.integer("threads")) {}

Json Runtime::with(const Json& changes) const {
  Json all = to_json();
  all.update(changes);
  return all;
}

Json Runtime::to_json() const {
  Json all = options.to_json();
  all["retrain"] = retrain ? retrain->to_json() : Json(false);
  return all;
}

size_t Runtime::memory_limit() const {
  const size_t limit = options.integer("memory_limit");
  return limit != 0 ? limit : compute::usable_memory() / 4 * 3;
}

}  // namespace recsys::engine
