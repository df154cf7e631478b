#pragma once

#include <span>
#include <vector>

#include "base/random.hpp"
#include "compute/factor_steps.hpp"
#include "data/interactions.hpp"

namespace recsys::models {

/// A matrix cut into blocks, so that threads can take gradient steps at once and never share a row (Gemulla et al.
/// 2011). Visitors fall into bands, and items into twice as many shelves. The cut depends on the data alone, so any
/// number of threads gives the same result.
class Grid {
 public:
  struct Shelf {
    data::Row first;
    uint32_t size;
  };

  /// A band's cells on one shelf. No other thread touches that band, that shelf or the spare one meanwhile.
  struct Block {
    std::span<const compute::MatrixCell> cells;
    Shelf shelf;
    Shelf spare;
    Random random;
  };

  /// Renumbers the items so that each shelf is a run of rows, and as popular as any other. Call it before the Grid.
  static void shelve(data::Interactions& interactions);

  Grid(const data::Sparse& shelved, Random random, compute::Workers& workers);

  /// How many cells each row has.
  std::span<const uint32_t> visitor_counts() const { return visitor_counts_; }
  std::span<const uint32_t> item_counts() const { return item_counts_; }

  /// Visits every block once. `random` decides their order, and which shelf is spare to which.
  void sweep(Random random, compute::Workers& workers, FunctionRef<void(const Block&)> visit) const;

 private:
  void fill_band(const data::Sparse& matrix, size_t band, size_t begin, size_t end, Random random);

  size_t bands_;
  std::vector<Shelf> shelves_;
  std::vector<uint32_t> visitor_counts_;
  std::vector<uint32_t> item_counts_;
  compute::Matrix<compute::MatrixCell> cells_;
  std::vector<std::span<compute::MatrixCell>> blocks_;  ///< By band, and within it by shelf.
};

}  // namespace recsys::models
