#include "index/cells.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compute/vectors.hpp"
#include "index/quantizer.hpp"

namespace recsys::index {
namespace {

using compute::kBlockVectors;
using compute::Matrix;
using data::Row;

/// The head holds so many times the rows of a usual cell.
constexpr size_t kHeadCells = 8;
constexpr size_t kSamplesForCentre = 48;
constexpr int kRounds = 6;

/// The centre that points most nearly along each of the coded rows, by position.
std::vector<uint32_t> nearest_of(const CodedRows& rows, const Matrix<float>& centres, compute::Workers& workers,
                                 FunctionRef<void(double)> progress) {
  constexpr size_t kBlocksInStep = 2048;
  Quantizer coded;
  coded.round(centres.flat(), compute::max_query_code(), centres.flat().size());
  std::vector<int32_t> offsets(centres.rows());
  for (size_t centre = 0; centre < offsets.size(); ++centre) {
    offsets[centre] = unbiasing_offset(std::span(coded.codes).subspan(centre * rows.dims(), rows.dims()));
  }
  const compute::CodedCentres choice{coded.codes.data(), offsets.data(), offsets.size(), rows.dims()};

  const size_t blocks = compute::ceil_div(rows.rows().size(), kBlockVectors);
  std::vector<uint32_t> nearest(blocks * kBlockVectors);
  for (size_t done = 0; done < blocks; done += kBlocksInStep) {
    progress(static_cast<double>(done) / static_cast<double>(blocks));
    workers.run_ranges(std::min(kBlocksInStep, blocks - done), 16, [&](size_t begin, size_t end) {
      for (size_t block = done + begin; block < done + end; ++block) {
        compute::nearest_centres(rows.block(block), choice, &nearest[block * kBlockVectors]);
      }
    });
  }
  return nearest;
}

/// Adds the direction of each of `rows` to the row of `sums` that `groups` gives for it.
void add_directions(const Table& table, std::span<const Row> rows, std::span<const uint32_t> groups,
                    Matrix<float>& sums) {
  constexpr size_t kAhead = 8;
  for (size_t i = 0; i < rows.size(); ++i) {
    table.prefetch(rows[std::min(i + kAhead, rows.size() - 1)]);
    compute::scale_add(table.inverse_length(rows[i]), table.vectors[rows[i]], 1,
                       sums[groups[i]].first(table.vectors.cols));
  }
}

/// Unit vectors as wide as the codes, learnt from a sample of `rows`.
Matrix<float> learn_centres(const Table& table, std::span<const Row> rows, size_t count, Random random,
                            compute::Workers& workers, FunctionRef<void(double)> progress) {
  std::vector<Row> drawn(count * kSamplesForCentre);
  for (Row& row : drawn) row = rows[random.below(rows.size())];
  const CodedRows sample(table, std::move(drawn), workers);

  // Each centre starts as one row, and one that no row is nearest to stays where it is.
  Matrix<float> centres(count, sample.dims());
  std::vector<uint32_t> nearest(count);
  std::iota(nearest.begin(), nearest.end(), 0);
  for (int round = 0;; ++round) {
    Matrix<float> sums(count, sample.dims());
    add_directions(table, sample.rows().first(round == 0 ? count : sample.rows().size()), nearest, sums);
    for (size_t centre = 0; centre < count; ++centre) {
      const float length = std::sqrt(compute::dot(sums[centre], sums[centre]));
      if (length >= FLT_MIN) compute::scale_add(1 / length, sums[centre], 0, centres[centre]);
    }
    if (round == kRounds) return centres;
    nearest = nearest_of(sample, centres, workers, [&](double done) { progress((round + done) / kRounds); });
  }
}

Matrix<float> shapes_of(const Table& table, std::span<const uint32_t> cell_of_row, size_t count) {
  // The rows of a cell of one, or of copies, still differ from their mean by rounding.
  constexpr float kLeastVariance = 1e-4F;
  const size_t dims = table.vectors.cols;
  std::vector<Row> rows(cell_of_row.size());
  std::iota(rows.begin(), rows.end(), 0);
  Matrix<float> sums(count, dims);
  add_directions(table, rows, cell_of_row, sums);
  std::vector<float> sizes(count);
  for (const uint32_t cell : cell_of_row) ++sizes[cell];

  Matrix<float> shapes(dims + 1, count);
  for (size_t cell = 0; cell < count; ++cell) {
    const std::span<float> mean = sums[cell];
    compute::scale_add(0, mean, 1 / std::max(1.0F, sizes[cell]), mean);
    for (size_t dim = 0; dim < dims; ++dim) shapes[dim][cell] = mean[dim];
    shapes[dims][cell] = std::sqrt(std::max(kLeastVariance, 1 - compute::dot(mean, mean)) / static_cast<float>(dims));
  }
  return shapes;
}

}  // namespace

Cells divide(const ExactSearch& exact, Random random, compute::Workers& workers, FunctionRef<void(double)> progress) {
  const std::span<const Row> rows = exact.longest_first().rows();
  const auto root = static_cast<size_t>(std::sqrt(rows.size()));
  const size_t head = std::min(kHeadCells * root, rows.size() / 2);
  // With the head and a few empty ones, the cells fill whole registers.
  const size_t count = std::min(compute::round_up(root + 1, compute::kLanes), Cells::kMost);

  const Matrix<float> centres = learn_centres(exact.table(), rows.subspan(head), count - compute::kCentreGroup, random,
                                              workers, [&](double done) { progress(done / 4); });
  const std::vector<uint32_t> nearest =
      nearest_of(exact.longest_first(), centres, workers, [&](double done) { progress((1 + 3 * done) / 4); });
  Cells cells{.of_row = Matrix<uint32_t>(rows.size())};
  static_assert(Cells::kHead == 0);
  for (size_t position = head; position < rows.size(); ++position)
    cells.of_row.data()[rows[position]] = 1 + nearest[position];
  cells.shapes = shapes_of(exact.table(), cells.of_row.flat(), count);
  return cells;
}

}  // namespace recsys::index
