#include "models/als_blocks.hpp"

#include <tsl/robin_set.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "compute/matmul.hpp"
#include "compute/vectors.hpp"

namespace recsys::models::ials {
namespace {

using compute::Matrix;

Recipe recipe_in(Json plan) {
  check_keys(plan, "plan option", {"options", "seed", "visitors", "items", "likes", "confidence"});
  plan["model"] = "als";
  return Recipe::from(plan);
}

Totals totals_in(const Json& plan) {
  constexpr double kMost = 1e15;
  const auto count = [&](const char* key, double least, double most) {
    return static_cast<double>(whole_number(plan.value(key, Json()), key, least, most));
  };
  const double visitors = count("visitors", 1, kMost);
  const double items = count("items", 1, RECSYS_MAX_ARRAY_SIZE);
  const double likes = count("likes", std::max(visitors, items), std::min(visitors * items, kMost));
  return {visitors, items, likes,
          number_within(plan.value("confidence", Json()), "confidence", likes / kMost, likes * kMost)};
}

void check_count(std::string_view name, size_t count, size_t wanted, std::string_view reason) {
  if (count == wanted) return;
  fail(RECSYS_INVALID_ARGUMENT, name, "{} has {} elements, and needs {}: {}", name, count, wanted, reason);
}

/// Refuses the first of `values` that `is_right` does not hold for, saying what it should be.
template <class T, class Check>
void check_each(std::string_view name, std::span<const T> values, std::string_view wanted, Check is_right) {
  const auto wrong = std::ranges::find_if_not(values, is_right);
  if (wrong == values.end()) return;
  const size_t place = wrong - values.begin();
  at_row(place,
         [&] { fail(RECSYS_INVALID_ARGUMENT, name, "{}[{}] is {}, and must be {}", name, place, *wrong, wanted); });
}

data::Sparse likes_in(const Block& block, size_t rows, size_t fixed_rows) {
  check_count("starts", block.starts.size(), rows + 1, "one more than there are vectors");
  check_each("starts", block.starts.first(1), "0", [](uint32_t start) { return start == 0; });
  uint32_t last = 0;
  check_each("starts", block.starts, "no less than the one before",
             [&](uint32_t start) { return start >= std::exchange(last, start); });
  check_count("columns", block.columns.size(), last, "the last of starts");
  check_count("confidences", block.confidences.size(), last, "the last of starts");
  check_each("columns", block.columns, fmt::format("below {}, the number of fixed vectors", fixed_rows),
             [&](uint32_t column) { return column < fixed_rows; });
  check_each("confidences", block.confidences, "a positive number",
             [](float confidence) { return confidence > 0 && std::isfinite(confidence); });
  return {fixed_rows,
          {block.starts.begin(), block.starts.end()},
          {block.columns.begin(), block.columns.end()},
          {block.confidences.begin(), block.confidences.end()}};
}

/// Copies as many rows as `out` has room for, less their padding.
void narrow(const Matrix<float>& matrix, size_t factors, std::span<float> out) {
  for (size_t row = 0; row < out.size() / factors; ++row) std::copy_n(matrix[row].data(), factors, &out[row * factors]);
}

}  // namespace

Plan::Plan(const Json& json) : recipe_(recipe_in(json)), totals_(totals_in(json)) {
  choose_options(totals_, recipe_.options);
  factors_ = recipe_.options.integer("factors");
}

Json Plan::to_json() const {
  return {{"options", recipe_.options.to_json()},
          {"seed", recipe_.seed},
          {"visitors", static_cast<uint64_t>(totals_.visitors)},
          {"items", static_cast<uint64_t>(totals_.items)},
          {"likes", static_cast<uint64_t>(totals_.likes)},
          {"confidence", totals_.confidence}};
}

void Plan::solve(const Block& block) const {
  check_count("gram", block.gram.size(), factors_ * factors_, R"("factors" squared)");
  compute::Workers caller(1);
  Random random = Random(recipe_.seed).fork(block.number);
  const Matrix<float> vectors = block.step == Block::kStart
                                    ? draw_items(rows_in(block.vectors, "vectors"), recipe_.options, random)
                                    : improve(block, caller);
  const Matrix<float> gram = compute::gram(vectors.view(), caller);
  if (!compute::all_finite(gram.flat())) fail(RECSYS_DIVERGED, "", "als diverged: its vectors are no longer finite");
  narrow(vectors, factors_, block.vectors);
  narrow(gram, factors_, block.gram);
}

Weights Plan::weights(std::span<const char* const> items, std::span<const float> vectors) const {
  check_count("items", items.size(), static_cast<size_t>(totals_.items), "as many as were planned");
  check_count("vectors", vectors.size(), items.size() * factors_, R"("factors" for each item)");
  std::string ids;
  tsl::robin_set<std::string_view> met;
  check_each("items", items, "another than those before", [&](const char* item) {
    push_string(ids, item);
    return met.insert(item).second;
  });
  Weights weights;
  weights.put_values("item.ids", ids);
  put_items(weights, widened(vectors, "vectors"), totals_);
  return weights;
}

Matrix<float> Plan::improve(const Block& block, compute::Workers& workers) const {
  Matrix<float> vectors = widened(block.vectors, "vectors");
  const Matrix<float> fixed = widened(block.fixed, "fixed");
  data::Sparse likes = likes_in(block, vectors.rows(), fixed.rows());
  compute::scale_add(0, likes.values, 1 / totals_.mean_confidence(), likes.values);
  const auto count = static_cast<size_t>(block.step == Block::kItems ? totals_.visitors : totals_.items);
  FixedSide(fixed.view(), count, widened(block.gram, "gram", vectors.cols()), recipe_.options)
      .improve(likes, vectors.view(), workers);
  return vectors;
}

size_t Plan::rows_in(std::span<const float> vectors, std::string_view name) const {
  check_count(name, vectors.size(), compute::round_up(vectors.size(), factors_), R"(a multiple of "factors")");
  return vectors.size() / factors_;
}

/// A host's vectors, padded with zeros as the kernels want them.
Matrix<float> Plan::widened(std::span<const float> vectors, std::string_view name, size_t least_rows) const {
  const size_t rows = rows_in(vectors, name);
  if (!compute::all_finite(vectors)) check_each(name, vectors, "finite", [](float x) { return std::isfinite(x); });
  Matrix<float> matrix(std::max(rows, least_rows), width_for(recipe_.options));
  for (size_t row = 0; row < rows; ++row) std::copy_n(&vectors[row * factors_], factors_, matrix[row].data());
  return matrix;
}

}  // namespace recsys::models::ials
