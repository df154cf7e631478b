#include "models/item_search.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "compute/vectors.hpp"
#include "data/visitors.hpp"
#include "index/cells.hpp"
#include "index/self_check.hpp"
#include "models/training.hpp"

namespace recsys::models {
namespace {

using index::ApproximateSearch;
using index::Sample;
using index::SelfCheck;

constexpr const char* kCells = "index.cells";
constexpr const char* kShapes = "index.shapes";
constexpr const char* kDoubts = "index.doubts";

/// Below this, an exact search takes a fraction of a millisecond at worst.
constexpr size_t kLeastItems = 100'000;
constexpr double kUsualRecall = 0.95;
/// A stream that no model draws from.
constexpr uint64_t kStream = UINT64_MAX;

void check_stored(bool is_sound, const char* name) {
  if (!is_sound) fail(RECSYS_CORRUPT, name, "the model is damaged: the tensor \"{}\" has an impossible value", name);
}

compute::Matrix<float> as_matrix(const ApproximateSearch::Doubts& doubts) {
  compute::Matrix<float> matrix(doubts.size(), 2);
  for (size_t place = 0; place < doubts.size(); ++place) {
    matrix[place][0] = doubts[place].head;
    matrix[place][1] = doubts[place].cells;
  }
  return matrix;
}

/// The vectors, the codes of both searches, and what is kept for each row beside them.
double bytes_with_index(compute::View<const float> table) {
  return static_cast<double>(table.rows) * (6.2 * static_cast<double>(table.cols) + 64);
}

/// Has `model` recommend to random visitors, and keeps the queries that arrive in `heard`.
std::vector<Sample> overhear(const Model& model, std::vector<float>& heard, const Training& training, Random random) {
  constexpr size_t kNewcomerEvery = 4;
  // A model that has its own way to recommend is never heard, and may be slow.
  constexpr size_t kMostSilentInARow = 32;
  const data::Snapshot& data = training.data;
  std::vector<data::Visitor> visitors = data::visitors_of(data);
  random.shuffle(visitors);
  data::History history;
  index::Eligibility eligibility;
  eligibility.reset(data);
  index::TopK top;
  std::vector<Sample> samples;
  size_t silent = 0;
  for (const data::Visitor visitor : visitors) {
    if (samples.size() == SelfCheck::kSamples || silent == kMostSilentInARow) break;
    training.progress("sampling queries", static_cast<double>(samples.size()) / SelfCheck::kSamples);
    history.load(data, visitor);
    if (history.preferences().empty()) continue;
    // Someone with one click asks for other things than a regular does, and a live system meets many.
    ItemId click = ItemId::kNone;
    if (samples.size() % kNewcomerEvery == 0 && !history.liked_sequence().empty()) {
      click = history.liked_sequence().back();
      history.load(data, {}, {&click, 1});
    }
    heard.clear();
    top.reset(eligibility, ApproximateSearch::kDepths[0]);
    model.recommend({.history = history, .as_trained = history.is_users_own(), .time = data.newest_time()}, top);
    silent = std::ranges::all_of(heard, [](float value) { return value == 0; }) ? silent + 1 : 0;
    if (silent > 0) continue;
    Sample& sample = samples.emplace_back(Sample{.query = heard});
    for (const data::Preference& seen : history.preferences()) sample.blocked.push_back(seen.item);
  }
  return samples;
}

std::string describe(std::string_view queries, const SelfCheck::Finding& finding) {
  if (finding.depth == 0) return fmt::format("{} stay exact", queries);
  const std::string recall = fmt::format("a measured recall of {:.3f} for the best {}", finding.recall, finding.depth);
  return finding.depth == ApproximateSearch::kDepths[0]
             ? fmt::format("{} have {}", queries, recall)
             : fmt::format("{} stay exact for short lists, and have {}", queries, recall);
}

}  // namespace

Option recall_option() {
  return Option::real("search_recall", kUsualRecall, 0.5, 1,
                      "The share of the true best items that a search of 100,000 items or more must find. 1: always "
                      "search exactly.");
}

struct ItemSearch::Parts {
  Parts(compute::View<const float> table, compute::Workers& workers) : exact(table, workers) {}

  index::ExactSearch exact;
  std::unique_ptr<const ApproximateSearch> approximate;
  ApproximateSearch::Doubts doubts{};
  /// While samples are gathered, a query goes here and is not answered.
  std::vector<float>* listener = nullptr;
};

ItemSearch::ItemSearch(const Weights& weights, compute::View<const float> table, compute::Workers& workers)
    : parts_(std::make_unique<Parts>(table, workers)) {
  if (!weights.has(kCells) && !weights.has(kShapes) && !weights.has(kDoubts)) return;
  const auto cells = weights.values<uint32_t>(kCells, table.rows);
  const auto shapes = weights.matrix(kShapes, table.cols + 1);
  const auto doubts = weights.matrix(kDoubts, parts_->doubts.size(), 2);
  const auto is_part_of_direction = [](float value) { return std::abs(value) <= 2; };
  check_stored(shapes.cols > 0 && shapes.cols <= index::Cells::kMost &&
                   std::all_of(shapes.data, shapes.data + shapes.rows * shapes.cols, is_part_of_direction),
               kShapes);
  check_stored(std::ranges::all_of(cells, [&](uint32_t cell) { return cell < shapes.cols; }), kCells);
  for (size_t place = 0; place < doubts.rows; ++place) {
    check_stored(compute::all_finite(doubts[place]), kDoubts);
    parts_->doubts[place] = {doubts[place][0], doubts[place][1]};
  }
  parts_->approximate = std::make_unique<ApproximateSearch>(parts_->exact, cells, shapes, workers);
}

ItemSearch::~ItemSearch() = default;

void ItemSearch::search(std::span<const float> query, index::Measure measure, const index::ItemRows& items,
                        index::TopK& top) const {
  if (!compute::all_finite(query)) return;  // Weights that are finite can still overflow.
  if (parts_->listener != nullptr) {
    parts_->listener->assign(query.begin(), query.end());
  } else if (parts_->approximate) {
    parts_->approximate->search(query, measure, parts_->doubts, items, top);
  } else {
    parts_->exact.search(query, measure, items, top);
  }
}

float ItemSearch::inverse_length(Row row) const { return parts_->exact.table().inverse_length(row); }

size_t ItemSearch::first_piece() const { return parts_->approximate ? ApproximateSearch::kDepths[0] : 0; }

void ItemSearch::add_index(const Model& owner, Weights& weights, Training& training) {
  const index::ExactSearch& exact = parts_->exact;
  const std::string_view option = recall_option().name;
  const double recall = training.options.declares(option) ? training.options.real(option) : kUsualRecall;
  if (exact.table().vectors.rows < kLeastItems || recall >= 1) return;
  if (const double bytes = bytes_with_index(exact.table().vectors);
      bytes > static_cast<double>(training.memory_limit)) {
    training.notes.push_back(
        fmt::format("searches stay exact, since an index would need a \"memory_limit\" of {:.1f} MB", bytes / 1e6));
    return;
  }

  const Random random = training.random.fork(kStream);
  std::vector<float> heard;
  parts_->listener = &heard;
  const std::vector<Sample> samples = overhear(owner, heard, training, random.fork(0));
  parts_->listener = nullptr;
  // An index for similar items alone would have such a model score everything again for each piece of a list.
  if (samples.empty()) return;

  index::Cells cells =
      index::divide(exact, random.fork(1), training.workers, [&](double done) { training.progress("indexing", done); });
  auto approximate =
      std::make_unique<ApproximateSearch>(exact, cells.of_row.flat(), cells.shapes.view(), training.workers);
  const SelfCheck::Verdict verdict =
      SelfCheck{exact, *approximate, owner.items(), training.data, recall, training.workers}.run(
          samples, random.fork(2), [&](double done) { training.progress("checking the index", done); });
  if (verdict.dot.depth == 0 && verdict.cosine.depth == 0) {
    training.notes.push_back(
        fmt::format("searches stay exact, since an index would save too little at a recall of {}", recall));
    return;
  }

  training.notes.push_back(fmt::format("searches use an approximate index: {}; {}",
                                       describe("recommendations", verdict.dot),
                                       describe("similar items", verdict.cosine)));
  weights.put(kCells, std::move(cells.of_row));
  weights.put(kShapes, std::move(cells.shapes));
  weights.put(kDoubts, as_matrix(verdict.doubts));
  parts_->doubts = verdict.doubts;
  parts_->approximate = std::move(approximate);
}

}  // namespace recsys::models
