#include "models/sequences/objectives.hpp"

#include <bit>
#include <memory>
#include <numeric>

#include "base/per_thread.hpp"

namespace recsys::models {
namespace {

using data::Row;

/// Exempts each step of some packed windows from the rivals, in rising order, that the course rules out for it.
std::span<const nn::Exemption> exemptions_for(const Course& course, std::span<const Window> windows,
                                              nn::Packing packing, std::span<const Row> rivals) {
  auto& exemptions = per_thread<std::vector<nn::Exemption>>();
  exemptions.clear();
  for (size_t i = 0; i < windows.size(); ++i) {
    for (const Row& item : course.ruled_out(&windows[i].back())) {
      const uint32_t first = packing.starts[i] + std::max<ptrdiff_t>(0, &item - windows[i].data());
      for (const Row& rival : std::ranges::equal_range(rivals, item)) {
        exemptions.push_back({static_cast<uint32_t>(&rival - rivals.data()), first, packing.starts[i + 1]});
      }
    }
  }
  return exemptions;
}

void add_windows(const Lesson& lesson, nn::Tape& tape, std::span<const uint32_t> examples) {
  const nn::Rivals rivals = lesson.sampler.draw(tape, Random(tape.random().bits()));
  nn::Contest contest(tape, lesson.network.table, rivals, lesson.loss, lesson.penalty);
  while (!examples.empty()) {
    const nn::Tape::Scope scope(tape);
    const std::span<Window> lot = tape.array<Window>(std::min(examples.size(), kStepsInLot));
    size_t count = 0;
    for (size_t steps = 0; steps < kStepsInLot && count < lot.size(); ++count) {
      steps += std::construct_at(&lot[count], lesson.course.windows()[examples[count]])->size() - 1;
    }
    examples = examples.subspan(count);
    const Packed packed(tape, lot.first(count));
    Pass pass{tape, packed.packing, packed.items, true};
    contest.add(lesson.network.encode(pass), packed.targets,
                exemptions_for(lesson.course, lot.first(count), packed.packing, rivals.rows));
    tape.backward();
  }
  contest.finish();
}

class LaneLoss {
 public:
  LaneLoss(const Lesson& lesson, size_t lanes, Random random)
      : lesson_(lesson),
        lanes_(lesson.course.windows(), lanes),
        states_(lanes, lesson.network.carried_size),
        random_(random) {}

  size_t examples() const { return lanes_.turns().size(); }

  /// Shards have lanes of their own, so they share no state.
  void add(nn::Tape& tape, std::span<const uint32_t> examples, double epochs) {
    const size_t first = examples[0] / states_.rows() * states_.rows();
    const auto batch = lanes_.turns().subspan(first, states_.rows());
    const std::span<uint32_t> busy = busy_lanes(tape, batch, examples[0] - first, examples.size());
    if (busy.empty()) return;

    const nn::View<float> states = tape.zeros(busy.size(), states_.cols());
    for (size_t i = 0; i < busy.size(); ++i) {
      if (!batch[busy[i]].is_first) std::ranges::copy(states_[busy[i]], states[i].begin());
    }
    const std::span<uint32_t> starts = tape.array<uint32_t>(busy.size() + 1);
    std::iota(starts.begin(), starts.end(), 0);
    Pass pass{tape, {starts}, pick(tape, batch, busy, &Turn::item), true, states};
    const nn::Tensor vectors = lesson_.network.encode(pass);
    for (size_t i = 0; i < busy.size(); ++i) std::ranges::copy(states[i], states_[busy[i]].begin());

    // Every shard draws the same rivals, which leaves the optimiser fewer rows to move.
    const auto in_batch = pick(tape, batch, busy_lanes(tape, batch, 0, batch.size()), &Turn::target);
    const nn::Rivals rivals = lesson_.sampler.draw(tape, random_.fork(std::bit_cast<uint64_t>(epochs)), in_batch);
    nn::Contest contest(tape, lesson_.network.table, rivals, lesson_.loss, lesson_.penalty);
    contest.add(vectors, pick(tape, batch, busy, &Turn::target));
    contest.finish();
  }

 private:
  using Turn = Lanes::Turn;

  static std::span<uint32_t> busy_lanes(nn::Tape& tape, std::span<const Turn> batch, size_t first, size_t count) {
    const std::span<uint32_t> lanes = tape.array<uint32_t>(count);
    std::iota(lanes.begin(), lanes.end(), first);
    return lanes.first(count -
                       std::ranges::remove_if(lanes, [&](uint32_t lane) { return batch[lane].is_idle(); }).size());
  }

  static std::span<Row> pick(nn::Tape& tape, std::span<const Turn> batch, std::span<const uint32_t> lanes,
                             Row Turn::* field) {
    const std::span<Row> rows = tape.array<Row>(lanes.size());
    std::ranges::transform(lanes, rows.begin(), [&](uint32_t lane) { return batch[lane].*field; });
    return rows;
  }

  Lesson lesson_;
  Lanes lanes_;
  compute::Matrix<float> states_;
  Random random_;
};

}  // namespace

nn::Objective by_windows(const Lesson& lesson) {
  return {lesson.course.windows().size(),
          [=](nn::Tape& tape, std::span<const uint32_t> examples, double) { add_windows(lesson, tape, examples); }};
}

nn::Objective by_lanes(const Lesson& lesson, size_t lanes, Random random) {
  const auto loss = std::make_shared<LaneLoss>(lesson, lanes, random);
  return {.examples = loss->examples(), .add_loss = std::bind_front(&LaneLoss::add, loss), .keeps_order = true};
}

}  // namespace recsys::models
