#pragma once

#include <memory>
#include <memory_resource>
#include <span>

#include "base/json.hpp"
#include "data/event_lists.hpp"
#include "data/name_table.hpp"
#include "data/shared_array.hpp"

namespace recsys::data {

/// The attributes of items, or of users, as sets of terms, and for each term who has it. A term belongs to one
/// attribute, and is a word of a string, an element of a list, a boolean, or the rough size of a number.
///
/// A copy is a snapshot, as of a SharedArray.
class Descriptions {
 public:
  using Term = uint32_t;

  /// In rising order; none for what has no attributes.
  std::span<const Term> terms(uint32_t number) const { return {entries_[number].terms, entries_[number].size}; }

  uint32_t term_count() const { return term_count_; }
  /// Of its spelling, and so the same in every engine.
  uint64_t hash(Term term) const { return growing_->hashes[term]; }
  /// How many have the term, and how many have any.
  uint32_t holders(Term term) const { return holders_[term]; }
  uint32_t described() const { return described_; }

  /// Calls `visit(number)` for those that have the term, while it returns true. The last to change come first.
  template <class Visit>
  void walk(Term term, Visit&& visit) const {
    growing_->versions_by_term.walk(term, version_count_, [&](uint32_t version) {
      const uint32_t number = growing_->owners[version];
      return entries_[number].version != version || visit(number);
    });
  }

  /// For the writer. `attributes` are all that it now has.
  void put(uint32_t number, const Json& attributes);
  void seal();

 private:
  struct Entry {
    const Term* terms = nullptr;
    uint32_t size = 0;
    uint32_t version = 0;
  };
  /// A description that changes is added again as a new version, and walks pass over the old one.
  struct Growing {
    NameTable terms;
    StableArray<uint64_t> hashes;
    EventLists versions_by_term;
    StableArray<uint32_t> owners;  ///< By version.
    std::pmr::monotonic_buffer_resource arena;
  };

  std::shared_ptr<Growing> growing_ = std::make_shared<Growing>();
  SharedArray<Entry, 1024> entries_;
  SharedArray<uint32_t, 4096> holders_;
  uint32_t term_count_ = 0;
  uint32_t version_count_ = 0;
  uint32_t described_ = 0;
};

}  // namespace recsys::data
