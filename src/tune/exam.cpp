#include "tune/exam.hpp"

#include <tsl/robin_set.h>

#include <algorithm>

#include "base/error.hpp"

namespace recsys::tune {
namespace {

using data::ItemId;

/// Streams of a visitor's random numbers. They differ from the one that the split drew on.
enum Stream : uint8_t { kSampling, kNegatives };

/// Adds the papers to an exam, a visitor at a time.
class Examiner {
 public:
  explicit Examiner(Exam& exam) : exam_(exam), known_(exam.split.known), test_(exam.split.test) {
    for (uint32_t item = 0; item < known_.count(data::kItems); ++item) {
      if (known_.in_catalogue(ItemId{item})) catalogue_.push_back(ItemId{item});
    }
  }

  void add(data::Visitor visitor) {
    const Protocol& protocol = exam_.protocol;
    Paper paper = blank_paper(visitor);
    const bool is_known = !past_.events().empty();
    add_items(paper);
    // With nothing before it, an item is not the next one.
    if (protocol.task == Task::kNext && !is_known) paper.first_target = 1;
    // A new session of one visit is known by its first item.
    const bool has_history = is_known || protocol.task == Task::kNext;
    if (paper.items.size() <= paper.first_target || (protocol.known_only && !has_history)) {
      ++exam_.counts.skipped_visitors;
      return;
    }

    exam_.counts.cases += exam_.cases_in(paper);
    exam_.counts.unknown_visitors += is_known ? 0 : 1;
    count_targets(paper);
    if (protocol.candidates == Protocol::Candidates::kShown) add_shown(paper);
    if (protocol.candidates == Protocol::Candidates::kSampled) {
      add_sampled(paper, data::random_for(test_, visitor, protocol.seed).fork(kNegatives));
    }
    exam_.papers.push_back(std::move(paper));
  }

 private:
  /// Also loads the visitor's two histories.
  Paper blank_paper(data::Visitor visitor) {
    Paper paper;
    if (visitor.user != data::UserId::kNone) {
      paper.user = test_.name(visitor.user);
    } else {
      paper.session = test_.name(visitor.session);
    }
    past_.load(known_, visitor_in(known_, paper));
    future_.load(test_, visitor);
    return paper;
  }

  void add_items(Paper& paper) {
    const auto add = [&](ItemId item) {
      if (exam_.protocol.known_only && known_.find<ItemId>(test_.name(item)) == ItemId::kNone) return false;
      paper.items.push_back(test_.name(item).data());
      return true;
    };
    switch (exam_.protocol.task) {
      case Task::kList:
        for (const data::Preference& preference : future_.preferences()) {
          if (preference.liked()) add(preference.item);
        }
        break;
      case Task::kNext:
        std::ranges::for_each(future_.liked_sequence(), add);
        break;
      case Task::kRating:
        for (const data::EventIndex index : future_.events_by_time()) {
          const data::Event& event = test_.event(index);
          if (!event.has(data::Event::kHasRating) || event.item == ItemId::kNone || !add(event.item)) continue;
          paper.ratings.push_back({test_.rating(index)});
          if (event.time != data::kUntimed) paper.ratings.back().time = event.time;
        }
    }
  }

  /// Leaves in `met_` the known items of the visitor's past and of the paper.
  void count_targets(const Paper& paper) {
    met_ = decltype(met_)();  // Clearing would cost every visitor what the largest took.
    past_.for_each_seen([&](ItemId item) { met_.insert(item); });
    for (size_t i = 0; i < paper.items.size(); ++i) {
      const auto item = known_.find<ItemId>(paper.items[i]);
      const bool was_met = item != ItemId::kNone && !met_.insert(item).second;
      if (i < paper.first_target) continue;
      ++exam_.counts.targets;
      exam_.counts.unknown_targets += item == ItemId::kNone ? 1 : 0;
      exam_.counts.seen_targets += was_met ? 1 : 0;
    }
  }

  void add_shown(Paper& paper) {
    for (const data::EventIndex index : future_.events_by_time()) {
      const ItemId item = test_.event(index).item;
      if (item != ItemId::kNone && !test_.is_liking(index)) paper.negatives.push_back(test_.name(item).data());
    }
  }

  /// The start of a shuffle of the catalogue, which is then undone, so that no visitor's draw depends on another's.
  void add_sampled(Paper& paper, Random random) {
    std::vector<size_t> swaps;
    for (size_t i = 0; i < catalogue_.size() && paper.negatives.size() < exam_.protocol.negatives; ++i) {
      std::swap(catalogue_[i], catalogue_[swaps.emplace_back(i + random.below(catalogue_.size() - i))]);
      if (!met_.contains(catalogue_[i])) paper.negatives.push_back(known_.name(catalogue_[i]).data());
    }
    for (size_t i = swaps.size(); i-- > 0;) std::swap(catalogue_[i], catalogue_[swaps[i]]);
  }

  Exam& exam_;
  const data::Snapshot& known_;
  const data::Snapshot& test_;
  std::vector<ItemId> catalogue_;
  data::History past_;
  data::History future_;
  tsl::robin_set<ItemId> met_;
};

std::vector<data::Visitor> visitors_to_ask(const data::Snapshot& test, const Protocol& protocol) {
  std::vector<data::Visitor> visitors = data::visitors_of(test);
  if (visitors.size() > protocol.most_visitors) Random(protocol.seed).fork(kSampling).shuffle(visitors);
  return visitors;
}

std::string_view what_is_lacking(const Exam& exam) {
  if (exam.split.test.event_count() == 0) return "no event is held out";
  if (exam.protocol.task == Task::kRating && exam.split.test.rating_count() == 0) {
    return "no held-out event has a rating";
  }
  if (exam.protocol.known_only) return "no held-out event has both a known visitor and a known item";
  return exam.protocol.task == Task::kNext ? "no held-out liking follows another event of its visitor"
                                           : "no held-out item is liked";
}

}  // namespace

data::Visitor visitor_in(const data::Snapshot& data, const Paper& paper) {
  if (paper.user) return {.user = data.find<data::UserId>(*paper.user)};
  return {.session = data.find<data::SessionId>(*paper.session)};
}

Exam::Exam(data::Split split, Protocol protocol) : split(std::move(split)), protocol(std::move(protocol)) {
  Examiner examiner(*this);
  for (const data::Visitor visitor : visitors_to_ask(this->split.test, this->protocol)) {
    if (papers.size() == this->protocol.most_visitors) break;
    examiner.add(visitor);
  }
  if (papers.empty()) fail(RECSYS_UNSUITABLE_DATA, "", "there is nothing to evaluate on: {}", what_is_lacking(*this));
  if (this->protocol.candidates == Protocol::Candidates::kShown &&
      std::ranges::all_of(papers, [](const Paper& paper) { return paper.negatives.empty(); })) {
    fail(RECSYS_UNSUITABLE_DATA, "negatives", "no held-out item was shown without being liked, so none is a negative");
  }
}

}  // namespace recsys::tune
