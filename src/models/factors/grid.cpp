#include "models/factors/grid.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/order.hpp"

namespace recsys::models {
namespace {

using data::Row;

/// Cells are shuffled far enough that neighbours seldom share a visitor, and no further, so that a visitor's row is
/// used up while it is in the first-level cache.
constexpr uint32_t kShuffleReach = 256;

/// A block has enough cells to repay fetching its rows into the cache, and a shelf enough items to stand for them all.
size_t bands_for(const data::Sparse& matrix) {
  constexpr double kCellsInBlock = 8192;
  constexpr size_t kItemsOnShelf = 32;
  constexpr size_t kMostBands = 64;
  const auto bands = static_cast<size_t>(std::sqrt(static_cast<double>(matrix.size()) / (2 * kCellsInBlock)));
  return std::bit_floor(std::clamp<size_t>(std::min(bands, matrix.cols / (2 * kItemsOnShelf)), 1, kMostBands));
}

std::vector<Grid::Shelf> shelves_for(const data::Sparse& matrix) {
  std::vector<Grid::Shelf> shelves(2 * bands_for(matrix));
  Row first = 0;
  for (size_t i = 0; i < shelves.size(); ++i) {
    shelves[i] = {first, static_cast<uint32_t>((matrix.cols + shelves.size() - 1 - i) / shelves.size())};
    first += shelves[i].size;
  }
  return shelves;
}

}  // namespace

void Grid::shelve(data::Interactions& interactions) {
  const std::vector<Row> by_popularity = falling_order(interactions.item_counts());

  // The items are dealt to the shelves like cards.
  const std::vector<Shelf> shelves = shelves_for(interactions.matrix);
  std::vector<Row> new_rows(by_popularity.size());
  std::vector<data::ItemId> ids(by_popularity.size());
  for (size_t i = 0; i < by_popularity.size(); ++i) {
    const Row row = new_rows[by_popularity[i]] = shelves[i % shelves.size()].first + i / shelves.size();
    ids[row] = interactions.items.id(by_popularity[i]);
  }
  for (uint32_t& column : interactions.matrix.columns) column = new_rows[column];
  interactions.items = data::RowMap(std::move(ids));
}

Grid::Grid(const data::Sparse& shelved, Random random, compute::Workers& workers)
    : bands_(bands_for(shelved)),
      shelves_(shelves_for(shelved)),
      visitor_counts_(shelved.rows()),
      item_counts_(shelved.cols),
      cells_(shelved.size()),
      blocks_(bands_ * shelves_.size()) {
  for (Row row = 0; row < shelved.rows(); ++row) visitor_counts_[row] = shelved.size(row);
  for (const Row item : shelved.columns) ++item_counts_[item];
  const auto first_row = [&](size_t band) -> size_t {
    return std::ranges::lower_bound(shelved.starts, shelved.size() * band / bands_) - shelved.starts.begin();
  };
  workers.run(bands_,
              [&](size_t band) { fill_band(shelved, band, first_row(band), first_row(band + 1), random.fork(band)); });
}

void Grid::fill_band(const data::Sparse& matrix, size_t band, size_t begin, size_t end, Random random) {
  std::vector<uint8_t> shelf_of;
  for (size_t shelf = 0; shelf < shelves_.size(); ++shelf) shelf_of.insert(shelf_of.end(), shelves_[shelf].size, shelf);
  std::vector<uint32_t> sizes(shelves_.size());
  for (size_t i = matrix.starts[begin]; i < matrix.starts[end]; ++i) ++sizes[shelf_of[matrix.columns[i]]];

  const std::span blocks = std::span(blocks_).subspan(band * shelves_.size(), shelves_.size());
  compute::MatrixCell* next = cells_.data() + matrix.starts[begin];
  for (size_t shelf = 0; shelf < shelves_.size(); ++shelf) {
    blocks[shelf] = {next, sizes[shelf]};
    next += std::exchange(sizes[shelf], 0);
  }
  for (Row row = begin; row < end; ++row) {
    for (size_t i = matrix.starts[row]; i < matrix.starts[row + 1]; ++i) {
      const size_t shelf = shelf_of[matrix.columns[i]];
      // Each cell takes a random place nearby, and sends the one that was there to the end.
      const uint32_t last = sizes[shelf]++;
      compute::MatrixCell& place = blocks[shelf][last - random.below(std::min(last + 1, kShuffleReach))];
      blocks[shelf][last] = place;
      place = {row, matrix.columns[i], matrix.values[i]};
    }
  }
}

void Grid::sweep(Random random, compute::Workers& workers, FunctionRef<void(const Block&)> visit) const {
  std::vector<size_t> order(shelves_.size());
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  for (size_t round = 0; round < order.size(); ++round) {
    workers.run(bands_, [&](size_t band) {
      const size_t shelf = order[(round + 2 * band) % order.size()];
      const size_t spare = order[(round + 2 * band + 1) % order.size()];
      const size_t block = band * shelves_.size() + shelf;
      visit({blocks_[block], shelves_[shelf], shelves_[spare], random.fork(block)});
    });
  }
}

}  // namespace recsys::models
