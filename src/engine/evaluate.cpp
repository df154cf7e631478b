#include "engine/evaluate.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "tune/evaluate.hpp"

namespace recsys::engine {
namespace {

std::shared_ptr<const serve::State> latest_state(Writer& writer) {
  writer.refresh();
  return writer.state();
}

}  // namespace

Json evaluate(Writer& writer, Writer* test, const Json& options, models::Progress progress) {
  if (test == &writer) {
    fail(RECSYS_INVALID_ARGUMENT, "test",
         "an engine cannot be tested on its own events; leave out the test engine to have them split");
  }
  const auto state = latest_state(writer);
  const auto test_state = test != nullptr ? latest_state(*test) : nullptr;
  const auto runtime = writer.runtime();
  return tune::evaluate(*state, test_state ? &test_state->data : nullptr, options,
                        {runtime->training_workers, progress, runtime->memory_limit()});
}

}  // namespace recsys::engine
