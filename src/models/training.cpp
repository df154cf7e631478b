#include "models/training.hpp"

#include "base/error.hpp"

namespace recsys::models {
namespace {

data::Interactions read(const Training& training, data::Interactions::Of what, std::string_view lack) {
  training.progress("reading events", 0);
  training.need_memory(16.0 * training.data.kept_event_count(), "raise the limit");
  auto matrix = data::Interactions::from(training.data, what, training.workers);
  if (matrix.matrix.size() == 0) {
    fail(RECSYS_UNSUITABLE_DATA, "", "{} has nothing to learn from: {}", training.model,
         training.data.kept_event_count() == 0 ? "there are no events" : lack);
  }
  return matrix;
}

}  // namespace

data::Interactions Training::likes() const {
  return read(*this, data::Interactions::Of::kLikes,
              "no item is liked. Every event is merely shown, rejected, or rated below the middle of \"rating_scale\"");
}

data::Interactions Training::ratings() const {
  return read(*this, data::Interactions::Of::kRatings, "no event has a rating");
}

void Training::in_steps(std::string_view stage, size_t count, FunctionRef<void(size_t, size_t)> task) const {
  // A step takes every 16th range, so that each gets its share of the heavy ones, which tend to lie together.
  constexpr size_t kSteps = 16;
  const size_t ranges_in_step = 16 * workers.threads();
  const size_t grain = compute::ceil_div(count, kSteps * ranges_in_step);
  for (size_t step = 0; step < kSteps; ++step) {
    progress(stage, static_cast<double>(step) / kSteps);
    workers.run(ranges_in_step, [&](size_t i) {
      const size_t begin = (i * kSteps + step) * grain;
      if (begin < count) task(begin, std::min(count, begin + grain));
    });
  }
}

void Training::require_variety(const data::Interactions& interactions) const {
  const data::Sparse& matrix = interactions.matrix;
  const char* const lack = matrix.rows() < 2                ? "only one user or session has any"
                           : matrix.size() == matrix.rows() ? "no user or session has two"
                                                            : nullptr;
  if (lack == nullptr) return;
  fail(RECSYS_UNSUITABLE_DATA, "", R"({} learns which liked or rated items go together, and {}; try "popular")", model,
       lack);
}

void Training::need_memory(double bytes, std::string_view remedy) const {
  if (bytes <= static_cast<double>(memory_limit)) return;
  fail(RECSYS_OUT_OF_MEMORY, "memory_limit", "{} needs {:.1f} MB for this data, and \"memory_limit\" is {:.1f} MB; {}",
       model, bytes / 1e6, static_cast<double>(memory_limit) / 1e6, remedy);
}

}  // namespace recsys::models
