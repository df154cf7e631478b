#pragma once

#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "data/popularity.hpp"
#include "data/snapshot.hpp"

namespace recsys::data {

/// The writer's side of the data in memory. It takes changes that were already checked, and hands out snapshots. After
/// an exception its snapshots are still good, but it must itself be thrown away.
class Dataset {
 public:
  /// An import numbers its names from zero, since it cannot know what others will add before it commits. This carries
  /// its numbers over to ours, and grows block by block.
  using Renumbering = PerSpace<std::vector<uint32_t>>;

  Dataset();

  void add_events(const EventBlock& block, Renumbering* renumbering = nullptr);

  /// Returns the name's number, which is the next one if the name is new.
  uint32_t add_name(Space space, std::string_view name);

  /// `names` is laid out as in an EventBlock.
  void add_names(std::string_view names, Renumbering* renumbering = nullptr);

  /// Merges `changes` into the attributes of an item or a user.
  void put(Space space, uint32_t number, const Json& changes);

  void configure(const Json& changes);

  /// Each does nothing the second time. A name goes after its events, and a user's takes their attributes with it.
  void erase_event(EventIndex index);
  void erase_name(Space space, uint32_t number);
  void remove_item(ItemId item);

  /// Neither user was merged into another, and they differ.
  void merge(UserId user, UserId into);

  /// In place of the one before.
  void set_popularity(Popularity popularity);

  const Names& names() const { return tables_->names; }

  /// Says that the events from `first` on came as one import, since the last snapshot.
  void end_import(EventIndex first);

  /// The present state, which the next change alters. Its likings and its trend are those of the last snapshot.
  const Snapshot& current() const { return head_; }

  Snapshot snapshot();

 private:
  uint32_t add_nameless(Space space, std::string_view mark);
  uint32_t open_number(Space space, uint32_t added);
  void require_known(Space space, uint32_t number) const;
  void add_erased(size_t count);
  void mark_erased(EventIndex index);
  void count_types(std::span<const Event> events);
  void join_sessions(std::span<Event> events, EventIndex first);
  void add_details(const EventBlock& block, EventIndex first);
  void digest_new_events();
  void digest_up_to(EventIndex end);
  void digest(EventIndex index);
  void digest_popularity();
  void undigest(EventIndex index);
  void look_up_types();
  const char* keep(std::string_view text);

  std::shared_ptr<Tables> tables_ = std::make_shared<Tables>();
  Snapshot head_;

  // The likings and the trend are brought up to date for each snapshot, so that a replay of many changes of meaning
  // works them out only once.
  std::shared_ptr<Snapshot::ItemEvents> by_item_;  ///< Null when they must start again.
  EventIndex digested_events_ = 0;
  uint32_t digested_items_ = 0;
  /// From each of these likings on, those with no time of their own were taken to be of this time's day.
  std::map<EventIndex, double> times_taken_;
  double last_day_taken_ = 0;
  Popularity popularity_;
  EventIndex popularity_after_ = 0;                        ///< How many events came before it.
  std::map<EventIndex, EventIndex> newest_first_imports_;  ///< Where each begins and ends.
};

}  // namespace recsys::data
