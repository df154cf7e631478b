#include "models/neural/negatives.hpp"

namespace recsys::models {

nn::Lists Negatives::targets(nn::Tape& tape, std::span<const Like> likes, size_t count) const {
  constexpr int kMostTries = 16;
  struct Miss {
    data::Row visitor;
    uint32_t entry;
  };
  nn::Lists targets(tape, likes.size(), likes.size() * (1 + count));
  const std::span<Miss> misses = tape.array<Miss>(likes.size() * count);
  size_t missed = 0;
  Random random(tape.random().bits());

  // The draws that hit a like are noted and mended afterwards, so that this loop need not wait to see whether one did.
  for (size_t i = 0; i < likes.size(); ++i) {
    const auto [visitor, item] = likes[i];
    targets.add(item, 1);
    for (size_t n = 0; n < count; ++n) {
      const data::Row drawn = random.below(items_);
      misses[missed] = {visitor, static_cast<uint32_t>(targets.all_rows().size())};
      missed += could_draw(visitor, drawn) ? 0 : 1;
      targets.add(drawn, 0);
    }
    if (i + 1 == likes.size() || likes[i + 1].visitor != visitor) targets.end_list();
  }
  for (int tries = 1; tries < kMostTries; ++tries) {
    for (const Miss miss : misses.first(std::exchange(missed, 0))) {
      const data::Row drawn = random.below(items_);
      targets.replace(miss.entry, drawn);
      misses[missed] = miss;
      missed += could_draw(miss.visitor, drawn) ? 0 : 1;
    }
  }
  return targets;
}

}  // namespace recsys::models
