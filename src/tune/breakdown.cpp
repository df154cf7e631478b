#include "tune/breakdown.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

namespace recsys::tune {
namespace {

using data::ItemId;

/// Where each band of popularity ends, in hundredths of the catalogue.
constexpr std::array<size_t, 4> kBandEnds{1, 5, 20, 100};

/// Of a sample's history, of its targets and of each answer.
constexpr size_t kMostItemsShown = 10;

std::vector<ItemId> most_liked_first(const data::Snapshot& data) {
  std::vector<uint32_t> likings(data.count(data::kItems));
  for (data::EventIndex index = 0; index < data.event_count(); ++index) {
    if (data.is_liking(index)) ++likings[number(data.event(index).item)];
  }
  std::vector<ItemId> items;
  for (uint32_t item = 0; item < likings.size(); ++item) {
    if (data.in_catalogue(ItemId{item})) items.push_back(ItemId{item});
  }
  std::ranges::stable_sort(items, std::greater(), [&](ItemId item) { return likings[number(item)]; });
  return items;
}

/// The targets of the paper's first list, or its ratings.
std::span<const char* const> first_targets(const Paper& paper, Task task) {
  return std::span(paper.items).subspan(paper.first_target, task == Task::kNext ? 1 : std::dynamic_extent);
}

}  // namespace

Breakdown::Breakdown(const Exam& exam, size_t samples)
    : exam_(exam), by_popularity_(most_liked_first(exam.split.known)) {
  for (const size_t hundredths : kBandEnds) {
    band_ends_.push_back(compute::ceil_div(by_popularity_.size() * hundredths, size_t{100}));
  }
  band_ends_.erase(std::ranges::unique(band_ends_).begin(), band_ends_.end());

  for (const Paper& paper : exam.papers) samples_.push_back(&paper);
  Random(exam.protocol.seed).shuffle(samples_);
  samples_.resize(std::min(samples, samples_.size()));
  // Every model gives a stranger the same fallback, so those go last.
  std::ranges::stable_partition(
      samples_, [&](const Paper* paper) { return visitor_in(exam.split.known, *paper) != data::Visitor(); });
}

Json Breakdown::describe() const {
  Json described{{"samples", Json::array()}};
  for (const Paper* paper : samples_) described["samples"].push_back(describe_sample(*paper));
  if (exam_.protocol.task != Task::kRating) described["popularity"] = describe_bands();
  return described;
}

Json Breakdown::describe(const serve::Deployment& deployment, const Grades& grades) const {
  const bool rates = exam_.protocol.task == Task::kRating;
  Json described{{"samples", Json::array()}};
  for (const Paper* paper : samples_) {
    const auto targets = first_targets(*paper, exam_.protocol.task);
    Json& answer = described["samples"].emplace_back(Json::array());
    for (const serve::Pick& pick : first_picks(exam_, deployment, *paper, kMostItemsShown)) {
      answer.push_back({{"item", pick.item}, {"score", pick.score}, {"source", pick.source}});
      if (!rates) answer.back()["hit"] = std::ranges::find(targets, pick.item) != targets.end();
    }
  }
  if (!rates) described["exposure"] = shares_by_band(grades.listings, 0);
  return described;
}

std::vector<double> Breakdown::shares_by_band(std::span<const uint32_t> counts, size_t of_unknown_items) const {
  const double all = std::max(1.0, std::accumulate(counts.begin(), counts.end(), 0.0) + of_unknown_items);
  std::vector<double> shares(band_ends_.size());
  size_t band = 0;
  for (size_t place = 0; place < by_popularity_.size(); ++place) {
    if (place == band_ends_[band]) ++band;
    shares[band] += counts[number(by_popularity_[place])] / all;
  }
  shares.back() += of_unknown_items / all;
  return shares;
}

Json Breakdown::describe_bands() const {
  const data::Snapshot& known = exam_.split.known;
  std::vector<uint32_t> wanted(known.count(data::kItems));
  size_t unknown = 0;
  for (const Paper& paper : exam_.papers) {
    for (const char* name : std::span(paper.items).subspan(paper.first_target)) {
      const auto item = known.find<ItemId>(name);
      if (item != ItemId::kNone && known.in_catalogue(item)) {
        ++wanted[number(item)];
      } else {
        ++unknown;
      }
    }
  }
  Json bands;
  size_t start = 0;
  for (const double share : shares_by_band(wanted, unknown)) {
    const size_t end = band_ends_[bands.size()];
    bands.push_back({{"from", std::exchange(start, end) + 1}, {"to", end}, {"targets", share}});
  }
  return bands;
}

Json Breakdown::describe_sample(const Paper& paper) const {
  const data::Snapshot& known = exam_.split.known;
  data::History past;
  past.load(known, visitor_in(known, paper));
  std::vector<std::string_view> liked;
  for (const ItemId item : past.liked_sequence()) liked.push_back(known.name(item));
  liked.insert(liked.end(), paper.items.begin(), paper.items.begin() + static_cast<ptrdiff_t>(paper.first_target));

  const auto targets = first_targets(paper, exam_.protocol.task);
  Json sample{{paper.user ? "user" : "session", paper.user ? *paper.user : *paper.session},
              {"events", past.events().size() + paper.first_target},
              {"history", std::span(liked).last(std::min(kMostItemsShown, liked.size()))},
              {"target_count", targets.size()}};
  for (size_t i = 0; i < std::min(kMostItemsShown, targets.size()); ++i) {
    sample["targets"].push_back(targets[i]);
    if (!paper.ratings.empty()) sample["ratings"].push_back(paper.ratings[i].value);
  }
  return sample;
}

}  // namespace recsys::tune
