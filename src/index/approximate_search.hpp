#pragma once

#include <array>
#include <span>
#include <vector>

#include "index/exact_search.hpp"

namespace recsys::index {

/// How far a row's score may lie above the guess for it, in standard deviations of its cell.
struct Doubt {
  /// The default: no guess is trusted, and the exact search answers.
  bool is_total() const { return head < 0 || cells < 0; }

  float head = -1;  ///< By the dot product, a search that stops within the head looks at no other cell.
  float cells = -1;
};

/// Finds most of the rows that an exact search would, with their true scores, by passing over the cells and the short
/// rows that are unlikely to get in. A row's score is guessed from its length and its cell's mean direction, and given
/// the benefit of the doubt.
class ApproximateSearch {
 public:
  /// The doubt is set for lists of each of these lengths. A filter makes a list deeper: the best 10 of a twentieth of
  /// the items lie among the best 200 of all.
  static constexpr std::array<size_t, 5> kDepths{10, 40, 160, 640, 2560};
  /// For each depth, by the dot product and then by the cosine.
  using Doubts = std::array<Doubt, 2 * kDepths.size()>;
  static size_t place_of(Measure measure, size_t level) {
    return (measure == Measure::kDot ? 0 : kDepths.size()) + level;
  }

  /// Takes the parts of a `Cells`, which like `exact` must outlive this. Every row's cell is a column of `shapes`.
  ApproximateSearch(const ExactSearch& exact, std::span<const uint32_t> cell_of_row, compute::View<const float> shapes,
                    compute::Workers& workers);

  /// As ExactSearch::search, which it leaves the query to where `doubts` say so, or where the list is deeper than all
  /// of kDepths. It always fills `top` if enough items are eligible.
  void search(std::span<const float> query, Measure measure, const Doubts& doubts, const ItemRows& items,
              TopK& top) const;

  /// Searches with this doubt. Returns the work that it took, as a number of rows that the exact search would scan.
  size_t probe(std::span<const float> query, Measure measure, Doubt doubt, const ItemRows& items, TopK& top) const;

  /// Adds the doubts with which `probe` is sure to score each of `rows`, if the last place of the list goes to
  /// `threshold`. A row of the head needs none for `cells`, and the cosine none for `head`.
  void doubts_needed(std::span<const float> query, Measure measure, std::span<const data::Row> rows, float threshold,
                     std::vector<float>& head, std::vector<float>& cells) const;

 private:
  struct Range {
    uint32_t begin = 0;
    uint32_t end = 0;
  };
  struct Workspace;

  std::vector<data::Row> lay_out();
  void guess(std::span<const float> query, float allowance, std::vector<float>& guesses) const;

  const ExactSearch& exact_;
  std::span<const uint32_t> cell_of_row_;
  compute::View<const float> shapes_;
  std::vector<float> head_mean_;

  // By cell. Each starts a block, and lies longest first.
  std::vector<Range> ranges_;
  std::vector<float> longest_;
  std::vector<float> shortest_;

  CodedRows coded_;
};

}  // namespace recsys::index
