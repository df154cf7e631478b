#include "models/sequences/course.hpp"

#include <cmath>
#include <numeric>
#include <queue>

#include "compute/layers.hpp"
#include "compute/vectors.hpp"
#include "data/metrics.hpp"
#include "models/neural/holdout.hpp"
#include "nn/products.hpp"

namespace recsys::models {
namespace {

using data::Row;

constexpr size_t kMostRivals = 8192;
constexpr size_t kMostRuledOut = 2048;
constexpr size_t kTestsAtOnce = 16;

/// Whether over one event in a hundred has an item that its sequence had before.
bool has_repeats(const data::Sparse& sequences) {
  std::vector<size_t> last_met(sequences.cols, SIZE_MAX);
  size_t repeats = 0;
  for (size_t i = 0; i < sequences.rows(); ++i) {
    for (const Row item : sequences.columns_of(i)) repeats += std::exchange(last_met[item], i) == i ? 1 : 0;
  }
  return 100 * repeats > sequences.size();
}

}  // namespace

Packed::Packed(nn::Tape& tape, std::span<const Window> windows) {
  const std::span<uint32_t> starts = tape.array<uint32_t>(windows.size() + 1);
  starts[0] = 0;
  for (size_t i = 0; i < windows.size(); ++i) starts[i + 1] = starts[i] + windows[i].size() - 1;
  packing = {starts};
  items = tape.array<Row>(packing.rows());
  targets = tape.array<Row>(packing.rows());
  for (size_t i = 0; i < windows.size(); ++i) {
    std::ranges::copy(windows[i].first(packing.length(i)), &items[starts[i]]);
    std::ranges::copy(windows[i].subspan(1), &targets[starts[i]]);
  }
}

Course::Course(const data::Sparse& sequences, size_t length, size_t most_held, Random random)
    : sequences_(sequences), repeats_(has_repeats(sequences)) {
  size_t offered = 0;
  for (size_t i = 0; i < sequences.rows(); ++i) offered += held_of(sequences.size(i) - 1);
  const size_t wanted = std::min(most_held, (sequences.size() - sequences.rows()) / 20);

  for (size_t i = 0; i < sequences.rows(); ++i) {
    Window rest = sequences.columns_of(i);
    if (wanted >= kLeastHeld && random.below(offered) < wanted) {
      tests_.push_back(rest.last(std::min(rest.size(), length + 1)));
      held_counts_.push_back(std::min(held_of(rest.size() - 1), length));
      rest = rest.first(rest.size() - held_counts_.back());
    }
    steps_ += rest.size() - 1;
    // The short window comes first: the latest events, which matter most, get the longest past.
    for (size_t steps = (rest.size() + length - 2) % length + 1; rest.size() > 1; steps = length) {
      windows_.push_back(rest.first(steps + 1));
      rest = rest.subspan(steps);
    }
  }
}

std::span<const Row> Course::ruled_out(const Row* event) const {
  if (repeats_) return {};
  const size_t place = event - sequences_.columns.data();
  const size_t before = std::min(kMostRuledOut, place - *(std::ranges::upper_bound(sequences_.starts, place) - 1));
  return {event - before, before};
}

double Course::judge(const SequenceNetwork& network, compute::Workers& workers) const {
  std::vector<double> sums(compute::ceil_div(tests_.size(), kTestsAtOnce));
  workers.run_ranges(tests_.size(), kTestsAtOnce, [&](size_t begin, size_t end) {
    nn::Tape& tape = nn::scratch_tape();
    const Packed packed(tape, std::span(tests_).subspan(begin, end - begin));
    Pass pass{tape, packed.packing, packed.items};
    const nn::View<const float> all = network.encode(pass).value;
    std::vector<uint32_t> rows;
    std::vector<const Row*> events;
    for (size_t i = begin; i < end; ++i) {
      for (size_t back = held_counts_[i]; back > 0; --back) {
        rows.push_back(packed.packing.starts[i - begin + 1] - back);
        events.push_back(&tests_[i][tests_[i].size() - back]);
      }
    }
    const nn::View<float> vectors = tape.matrix(rows.size(), all.cols);
    compute::gather(all, rows.data(), vectors);
    sums[begin / kTestsAtOnce] = sum_of_gains(tape, network.table.value, vectors, events);
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0) / std::reduce(held_counts_.begin(), held_counts_.end());
}

double Course::sum_of_gains(nn::Tape& tape, nn::View<const float> table, nn::View<const float> vectors,
                            std::span<const Row* const> events) const {
  const size_t every = compute::ceil_div(table.rows, kMostRivals);
  const nn::View<const float> rivals{table.data, compute::ceil_div(table.rows, every), table.cols,
                                     every * table.stride};
  const nn::Factor columns = as_columns(tape, nn::Factor::rows(vectors));
  const nn::View<float> scores = tape.matrix(rivals.rows, columns.count);
  multiply(nn::Factor::rows(rivals), columns, scores);

  std::vector<float> own(events.size());
  for (size_t i = 0; i < events.size(); ++i) {
    own[i] = compute::dot(vectors[i], table[*events[i]]);
    const auto leave_out = [&](Row item) {
      if (item % every == 0) scores[item / every][i] = -INFINITY;
    };
    leave_out(*events[i]);
    std::ranges::for_each(ruled_out(events[i]), leave_out);
  }
  std::vector<uint32_t> ranks(events.size());
  for (size_t rival = 0; rival < rivals.rows; ++rival) {
    for (size_t i = 0; i < ranks.size(); ++i) ranks[i] += scores[rival][i] < own[i] ? 0 : 1;
  }
  return std::transform_reduce(ranks.begin(), ranks.end(), 0.0, std::plus(), data::discount);
}

Lanes::Lanes(std::span<const Window> windows, size_t count) {
  // For each lane, the place in `turns_` of its next free turn.
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> free;
  for (size_t lane = 0; lane < count; ++lane) free.push(lane);
  for (const Window window : windows) {
    size_t place = free.top();
    free.pop();
    turns_.resize(std::max(turns_.size(), (place / count + window.size() - 1) * count));
    for (size_t step = 0; step + 1 < window.size(); ++step, place += count)
      turns_[place] = {window[step], window[step + 1], step == 0};
    free.push(place);
  }
}

}  // namespace recsys::models
