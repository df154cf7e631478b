#include "models/sequences/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace recsys::models {

using data::Row;

Sampler::Sampler(const data::Sparse& sequences, const Sampling& sampling) : weights_(sequences.cols, 1) {
  if (sampling.samples >= sequences.cols) return;
  std::vector<double> counts(sequences.cols);
  for (const Row item : sequences.columns) ++counts[item];
  for (const double count : counts) ends_.push_back(std::pow(count, sampling.power));
  const double scale = sampling.samples / std::accumulate(ends_.begin(), ends_.end(), 0.0);
  double end = 0;
  for (Row item = 0; item < counts.size(); ++item) {
    const double drawn = scale * ends_[item];
    if (sampling.corrects) weights_[item] = 1 / (drawn + sampling.in_batch * counts[item] / sequences.size());
    ends_[item] = end += drawn;
    while (firsts_.size() < std::min<double>(end, sampling.samples)) firsts_.push_back(item);
  }
  firsts_.push_back(counts.size() - 1);
}

nn::Rivals Sampler::draw(nn::Tape& tape, Random random, std::span<const Row> in_batch) const {
  const std::span<Row> rows = tape.array<Row>(ends_.empty() ? weights_.size() : firsts_.size() - 1 + in_batch.size());
  if (ends_.empty()) {
    std::iota(rows.begin(), rows.end(), 0);
    return {rows, weights_};
  }
  for (size_t unit = 0; unit + 1 < firsts_.size(); ++unit) {
    const double point = static_cast<double>(unit) + random.uniform();
    // A search with no branch to mispredict, for the first item that ends after the point.
    Row item = firsts_[unit];
    for (size_t left = firsts_[unit + 1] - item + 1; left > 1; left -= left / 2)
      item += left / 2 * static_cast<size_t>(ends_[item + left / 2 - 1] <= point);
    rows[unit] = item;
  }
  std::ranges::copy_backward(in_batch, rows.end());
  const std::span<float> weights = tape.array<float>(rows.size());
  std::ranges::transform(rows, weights.begin(), [&](Row item) { return weights_[item]; });
  return {rows, weights};
}

}  // namespace recsys::models
