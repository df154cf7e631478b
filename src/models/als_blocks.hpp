#pragma once

#include <span>

#include "models/als_solver.hpp"
#include "models/recipe.hpp"

/// A training of als that a host spreads over machines. "Across machines" in recsys_c.h documents it.
namespace recsys::models::ials {

/// A host's arrays, of which nothing is checked yet.
struct Block {
  enum Step : uint8_t { kStart, kVisitors, kItems };

  Step step;
  uint64_t number;
  std::span<const uint32_t> starts;
  std::span<const uint32_t> columns;
  std::span<const float> confidences;
  std::span<const float> fixed;
  std::span<float> vectors;
  std::span<float> gram;
};

class Plan {
 public:
  /// Takes what `to_json` gave, or the same with options left open.
  explicit Plan(const Json& json);
  Json to_json() const;

  const Recipe& recipe() const { return recipe_; }

  void solve(const Block& block) const;

  /// The finished model. The ids are valid ones.
  Weights weights(std::span<const char* const> items, std::span<const float> vectors) const;

 private:
  compute::Matrix<float> improve(const Block& block, compute::Workers& workers) const;
  size_t rows_in(std::span<const float> vectors, std::string_view name) const;
  compute::Matrix<float> widened(std::span<const float> vectors, std::string_view name, size_t least_rows = 0) const;

  Recipe recipe_;
  Totals totals_;
  size_t factors_;
};

}  // namespace recsys::models::ials
