#include "data/interactions.hpp"

#include <algorithm>
#include <numeric>

#include "data/visitors.hpp"

namespace recsys::data {
namespace {

/// A run of rows, whose columns are still the engine's item numbers.
struct Part {
  std::vector<Visitor> visitors;
  Sparse matrix;
};

Part read_part(const Snapshot& snapshot, Interactions::Of what, std::span<const Visitor> visitors) {
  Part part;
  History history;
  for (const Visitor visitor : visitors) {
    history.load(snapshot, visitor);
    for (const Preference& preference : history.preferences()) {
      if (what == Interactions::Of::kLikes) {
        if (preference.liked()) part.matrix.add(number(preference.item), preference.confidence);
      } else if (preference.rated()) {
        part.matrix.add(number(preference.item), preference.rating);
      }
    }
    if (part.matrix.size() == part.matrix.starts.back()) continue;
    part.matrix.end_row();
    part.visitors.push_back(visitor);
  }
  return part;
}

/// Moves each entry to the column `column_of(row, entry)`, or drops it where that is none.
Sparse select(const Sparse& matrix, size_t cols, FunctionRef<Row(size_t, uint32_t)> column_of) {
  Sparse selected{.cols = cols};
  for (size_t row = 0; row < matrix.rows(); ++row) {
    for (uint32_t entry = matrix.starts[row]; entry < matrix.starts[row + 1]; ++entry) {
      if (const Row column = column_of(row, entry); column != kNoRow) selected.add(column, matrix.values[entry]);
    }
    selected.end_row();
  }
  return selected;
}

}  // namespace

Interactions Interactions::from(const Snapshot& snapshot, Of what, compute::Workers& workers) {
  const std::vector<Visitor> visitors = visitors_of(snapshot);
  std::vector<Part> parts(4 * workers.threads());
  workers.run(parts.size(), [&](size_t i) {
    const auto start = [&](size_t part) { return visitors.begin() + visitors.size() * part / parts.size(); };
    parts[i] = read_part(snapshot, what, {start(i), start(i + 1)});
  });

  size_t size = 0;
  std::vector<uint8_t> is_used(snapshot.count(kItems));
  for (const Part& part : parts) {
    size += part.matrix.size();
    for (const uint32_t item : part.matrix.columns) is_used[item] = 1;
  }
  std::vector<ItemId> items;
  for (uint32_t item = 0; item < is_used.size(); ++item) {
    if (is_used[item] != 0) items.push_back(ItemId{item});
  }

  Interactions all;
  all.items = RowMap(std::move(items));
  Sparse& matrix = all.matrix;
  matrix.cols = all.items.size();
  matrix.columns.reserve(size);
  matrix.values.reserve(size);
  for (Part& part : parts) {
    for (size_t row = 1; row <= part.matrix.rows(); ++row)
      matrix.starts.push_back(matrix.size() + part.matrix.starts[row]);
    for (const uint32_t item : part.matrix.columns) matrix.columns.push_back(all.items.row(ItemId{item}));
    matrix.values.insert(matrix.values.end(), part.matrix.values.begin(), part.matrix.values.end());
    all.visitors.insert(all.visitors.end(), part.visitors.begin(), part.visitors.end());
    part = {};
  }
  std::vector<UserId> users;
  for (const Visitor& visitor : all.visitors) {
    if (visitor.user != UserId::kNone) users.push_back(visitor.user);
  }
  all.users = RowMap(std::move(users));
  return all;
}

void Interactions::keep_most_popular(size_t count) {
  if (items.size() <= count) return;
  const std::vector<uint32_t> counts = item_counts();
  std::vector<ItemId> kept(items.ids().begin(), items.ids().end());
  std::ranges::sort(kept, std::greater(),
                    [&](ItemId item) { return std::pair(counts[items.row(item)], ~number(item)); });
  kept.resize(count);
  RowMap<ItemId> kept_items(std::move(kept));

  matrix =
      select(matrix, count, [&](size_t, uint32_t entry) { return kept_items.row(items.id(matrix.columns[entry])); });
  items = std::move(kept_items);
}

void Interactions::keep_latest(size_t count) {
  if (std::ranges::adjacent_find(matrix.starts, [&](uint32_t start, uint32_t end) { return end - start > count; }) ==
      matrix.starts.end()) {
    return;
  }
  matrix = select(matrix, matrix.cols, [&](size_t row, uint32_t entry) {
    return matrix.starts[row + 1] - entry <= count ? matrix.columns[entry] : kNoRow;
  });
}

std::vector<uint32_t> Interactions::item_counts() const {
  std::vector<uint32_t> counts(items.size());
  for (const uint32_t column : matrix.columns) ++counts[column];
  return counts;
}

}  // namespace recsys::data
