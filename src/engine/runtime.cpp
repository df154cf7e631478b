#include "engine/runtime.hpp"

#include "base/immortal.hpp"
#include "compute/machine.hpp"

namespace recsys::engine {

std::span<const Option> Runtime::declared() {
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

Runtime::Runtime(Options given)
    : options(std::move(given)),
      training_workers(options.integer("threads")),
      query_workers(options.integer("threads")) {}

size_t Runtime::memory_limit() const {
  const size_t limit = options.integer("memory_limit");
  return limit != 0 ? limit : compute::usable_memory() / 4 * 3;
}

}  // namespace recsys::engine
