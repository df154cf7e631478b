#include "models/ensemble/rehearsal.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/order.hpp"
#include "base/per_thread.hpp"
#include "data/metrics.hpp"

namespace recsys::models {
namespace {

using data::Event;
using data::EventIndex;
using Gain = Rehearsal::Gain;

constexpr double kLongestPause = 3600;
constexpr float kLeastGain = 1e-9F;
constexpr size_t kMostCasesOfVisitor = 16;
constexpr uint32_t kVisitorsPerJudged = 4;
constexpr double kCommonRepeats = 0.05;
constexpr double kLargestSlice = 0.1;
/// Events of one time are held out together, which can make a slice much larger than was meant.
constexpr double kLargestSliceWithTies = 0.3;

/// Turns the held-out events of one visitor after another into cases.
class CaseWriter {
 public:
  CaseWriter(const data::Sequel& data, Gain gain, std::vector<Case>& cases)
      : data_(data), past_(data.past), whole_(data.whole), gain_(gain), cases_(cases) {}

  void add(data::Visitor visitor, bool is_judged) {
    read(visitor);
    blank_ = {.visitor = {data_.known(visitor.user), data_.known(visitor.session)}, .is_judged = is_judged};
    for (size_t i = 0; i < std::min(likings_.size(), kMostCasesOfVisitor); ++i) {
      const double before = i > 0 ? time_of(likings_[i - 1]) : last_time_;
      const double time = time_of(likings_[i]);
      const bool stands_alone = time > before && (i + 1 == likings_.size() || time_of(likings_[i + 1]) > time);
      if (data_.is_by_time && stands_alone && time - before <= kLongestPause) {
        add_case(std::span(likings_).subspan(i, 1), before);
        ++steps;
      } else if (i == 0 && has_past_) {
        add_case(likings_, before);
      }
    }
  }

  size_t steps = 0;
  size_t targets = 0;
  size_t repeats = 0;  ///< A cart after a view is one decision: only the same type again is a repeat.

 private:
  static uint64_t key_of(const Event& event) { return uint64_t{number(event.type)} << 32 | number(event.item); }
  double time_of(EventIndex index) const { return whole_.event(index).time; }

  void read(data::Visitor visitor) {
    history_.load(whole_, visitor);
    held_.clear();
    likings_.clear();
    first_likings_ = decltype(first_likings_)();  // Clearing would cost every visitor what the largest took.
    has_past_ = false;
    last_time_ = data::kUntimed;
    for (const EventIndex index : history_.events_by_time()) {
      const Event& event = whole_.event(index);
      const bool is_liking = whole_.is_liking(event, index) && history_.likes(event.item);
      if (is_liking) first_likings_.try_emplace(key_of(event), index);
      if (index < past_.event_count()) {
        has_past_ = has_past_ || is_liking;
        if (is_liking) last_time_ = event.time;
      } else {
        held_.push_back(index);
        if (is_liking) likings_.push_back(index);
      }
    }
  }

  /// `before` is the time of the liking before these.
  void add_case(std::span<const EventIndex> likings, double before) {
    Case one = blank_;
    const Event& first = whole_.event(likings.front());
    if (first.has(Event::kHasContext))
      one.context = std::make_shared<Json>(Json::parse(whole_.context(likings.front())));
    add_targets(likings, one);
    for (const EventIndex index : held_) {
      const Event& event = whole_.event(index);
      if (data_.is_by_time && event.time > time_of(likings.back())) break;
      const bool is_usable = data_.known(event.item) == event.item && data_.known(event.type) == event.type;
      const bool is_on_page = event.item != ItemId::kNone && !whole_.is_contact(event) && event.time > before;
      if (is_on_page) one.shown.push_back(event.item);
      if (is_usable && !is_on_page && data_.is_by_time && event.time < first.time) one.later.push_back(index);
    }
    std::ranges::sort(one.shown);
    cases_.push_back(std::move(one));
  }

  /// By value, it is left at 0 for now where there is none.
  float gain_of(EventIndex liking, float occasion) const {
    const Event& event = whole_.event(liking);
    const double value = event.has(Event::kHasValue) ? std::min(whole_.value(liking), 1e15) : 0;
    if (gain_ == Gain::kValue) return event.has(Event::kHasValue) ? std::max(kLeastGain, static_cast<float>(value)) : 0;
    return static_cast<float>(whole_.type(event).weight * std::pow(1 + std::log1p(value), 2) / std::sqrt(occasion));
  }

  void add_targets(std::span<const EventIndex> likings, Case& one) {
    tsl::robin_map<ItemId, float> gains;
    float occasions = 1;
    for (size_t i = 0; i < likings.size(); ++i) {
      const Event& event = whole_.event(likings[i]);
      if (data_.is_by_time && i > 0 && event.time - time_of(likings[i - 1]) > kLongestPause) ++occasions;
      const auto [gain, is_new] = gains.try_emplace(event.item);
      const float more = gain_of(likings[i], occasions);
      gain.value() = gain_ == Gain::kOne                 ? 1
                     : whole_.type(event).running_totals ? std::max(gain->second, more)
                                                         : gain->second + more;
      if (!is_new) continue;
      ++targets;
      repeats += first_likings_[key_of(event)] != likings[i] ? 1 : 0;
    }
    for (const auto& [item, gain] : gains) one.targets.push_back({item, gain});
    std::ranges::sort(one.targets, {}, &Case::Target::item);
  }

  const data::Sequel& data_;
  const data::Snapshot& past_;
  const data::Snapshot& whole_;
  Gain gain_;
  std::vector<Case>& cases_;

  // Of the visitor in hand.
  data::History history_;
  Case blank_;
  std::vector<EventIndex> held_, likings_;
  tsl::robin_map<uint64_t, EventIndex, MixBits> first_likings_;
  bool has_past_ = false;
  double last_time_ = data::kUntimed;
};

data::Sequel cut(const Training& training, data::Holdout::By by, double share) {
  constexpr double kBytesPerEvent = 64;
  training.progress("holding out", 0);
  training.need_memory(kBytesPerEvent * training.data.kept_event_count(), "raise the limit");
  return data::Sequel::of(training.data, {.by = by, .share = share, .seed = training.random.fork(0).bits()});
}

/// A random slice is always the largest, since a list to a visitor is one case however much of it is held out.
data::Sequel first_cut(const Training& training, size_t cases) {
  const double share = std::min(kLargestSlice, 2.0 * cases / std::max(1U, training.data.kept_event_count()));
  const data::Holdout::By by = data::Holdout::suited_to(training.data, share);
  return cut(training, by, by == data::Holdout::By::kTime ? share : kLargestSlice);
}

}  // namespace

float Case::gain_of(ItemId item) const {
  const auto found = std::ranges::lower_bound(targets, item, {}, &Target::item);
  return found != targets.end() && found->item == item ? found->gain : 0;
}

double Case::ndcg(std::span<const index::Scored> list) const {
  double dcg = 0;
  for (size_t rank = 0; rank < std::min(list.size(), Rehearsal::kCutoff); ++rank) {
    if (const float gain = gain_of(ItemId{list[rank].number()}); gain > 0) dcg += gain * data::discount(rank);
  }
  return dcg / best_dcg;
}

Rehearsal::Rehearsal(const Training& training, const Plan& plan) : data_(first_cut(training, plan.most_cases)) {
  write_cases(training, plan);
  const bool has_enough_past = past().event_count() >= (1 - kLargestSliceWithTies) * data_.whole.event_count();
  if (is_by_time() && (!has_enough_past || cases_.size() < kLeastCases)) {
    data_ = cut(training, data::Holdout::By::kRandom, kLargestSlice);
    write_cases(training, plan);
  }
  settle_gains(plan.gain);
  cast_new_items(training.random.fork(6));
}

void Rehearsal::write_cases(const Training& training, const Plan& plan) {
  cases_.clear();
  std::vector<data::Visitor> visitors = data::visitors_of(data_.whole);
  Random random = training.random.fork(1);
  random.shuffle(visitors);
  CaseWriter writer(data_, plan.gain, cases_);
  for (size_t i = 0; i < visitors.size() && cases_.size() < plan.most_cases; ++i) {
    if (data_.goes_on(visitors[i])) writer.add(visitors[i], random.below(kVisitorsPerJudged) == 0);
  }
  const Json seen = Json::parse(past().settings().default_rules).value("seen", Json());
  const bool are_common = static_cast<double>(writer.repeats) > kCommonRepeats * static_cast<double>(writer.targets);
  allows_seen_ = seen.is_null() ? are_common : seen != "exclude";
  share_of_steps_ = static_cast<double>(writer.steps) / std::max<size_t>(1, cases_.size());
}

void Rehearsal::cast_new_items(Random random) {
  constexpr double kLeastShare = 0.005;
  constexpr double kLargestShare = 0.1;
  const data::Descriptions& descriptions = past().attributes(data::kItems).descriptions();
  const uint32_t items = past().count(data::kItems);
  double share = 0;
  for (uint32_t item = 0; item < items; ++item) {
    if (!descriptions.terms(item).empty() && data_.whole.times_liked(ItemId{item}) == 0) share += 1.0 / items;
  }
  if (share < kLeastShare) return;
  established_.emplace().resize(compute::ceil_div(items, 64));
  for (uint32_t item = 0; item < items; ++item) {
    const bool plays_new = random.uniform() < std::min(share, kLargestShare);
    established_->set_word(item / 64, established_->words()[item / 64] | uint64_t{plays_new ? 0U : 1U} << item % 64);
  }
  established_->items();  // Listed now, so that the workers only read it.
}

/// Caps the gains, so that no outlier swamps the rest, and brings their mean to 1.
void Rehearsal::settle_gains(Gain kind) {
  constexpr double kUncappedShare = 0.99;
  std::vector<float> gains;
  for (const Case& one : cases_) {
    for (const Case::Target& target : one.targets) {
      if (target.gain > 0) gains.push_back(target.gain);
    }
  }
  if (gains.empty()) gains.push_back(1);
  std::ranges::sort(gains);
  const float cap = gains[static_cast<size_t>(kUncappedShare * (gains.size() - 1))];
  double mean = 0;
  for (const float gain : gains) mean += std::min(gain, cap) / static_cast<double>(gains.size());
  if (kind == Gain::kValue) unit_ = mean;

  for (Case& one : cases_) {
    gains.clear();
    for (Case::Target& target : one.targets) {
      gains.push_back(target.gain = target.gain > 0
                                        ? std::max(kLeastGain, static_cast<float>(std::min(target.gain, cap) / mean))
                                        : 1);
    }
    std::ranges::sort(gains, std::greater());
    for (size_t rank = 0; rank < std::min(gains.size(), kCutoff); ++rank)
      one.best_dcg += gains[rank] * data::discount(rank);
    // A purchase or a long watch is worth more than a glance, also where each is all that its case wants.
    one.best_dcg /= std::reduce(gains.begin(), gains.end()) / gains.size();
    std::erase_if(one.targets, [&](Case::Target target) { return number(target.item) >= past().count(data::kItems); });
  }
}

void Rehearsal::for_each(size_t count, const Training& training, std::string_view stage, bool with_new,
                         Visit visit) const {
  training.in_steps(stage, std::min(count, cases_.size()), [&](size_t begin, size_t end) {
    auto& history = per_thread<data::History, Rehearsal>();
    auto& eligibility = per_thread<index::Eligibility, Rehearsal>();
    const auto block = [&](ItemId item) { eligibility.block(item); };
    for (size_t i = begin; i < end; ++i) {
      history.load(past(), cases_[i].visitor);
      history.add_later(cases_[i].later);
      eligibility.reset(past());
      if (established_ && !with_new) eligibility.select(*established_);
      allows_seen_ ? history.for_each_rejected(block) : history.for_each_seen(block);
      visit(i, {history, history.is_users_own(), past().newest_time(), cases_[i].context.get()}, eligibility);
    }
  });
}

Answers Rehearsal::ask(const Trained& trained, size_t depth, const Training& training, size_t count) const {
  Answers answers;
  answers.lists.resize(std::min(count, cases_.size()));
  std::vector<double> seconds(answers.lists.size());
  for_each(count, training, kAnswering, trained.recipe.kind->ranks_new_items,
           [&](size_t i, const Query& query, const index::Eligibility& eligibility) {
             const Stopwatch clock;
             auto& top = per_thread<index::TopK, Rehearsal>();
             top.reset(eligibility, depth);
             trained.model->recommend(query, top);
             const auto best = top.finish();
             answers.lists[i].assign(best.begin(), best.end());
             seconds[i] = clock.seconds();
           });
  answers.median_seconds = quantile(seconds, 0.5);
  return answers;
}

double Rehearsal::ndcg(const Answers& answers, bool judged_only) const {
  double sum = 0;
  size_t count = 0;
  for (size_t i = 0; i < answers.lists.size(); ++i) {
    if (judged_only && !cases_[i].is_judged) continue;
    sum += cases_[i].ndcg(answers.lists[i]);
    ++count;
  }
  return sum / std::max<size_t>(1, count);
}

}  // namespace recsys::models
