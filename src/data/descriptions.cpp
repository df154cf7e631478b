#include "data/descriptions.hpp"

#include <algorithm>
#include <vector>

#include "base/order.hpp"
#include "base/strings.hpp"
#include "data/terms.hpp"

namespace recsys::data {

void Descriptions::put(uint32_t number, const Json& attributes) {
  const auto term_of = [](Descriptions& all, std::string_view spelling) {
    const Term term = all.growing_->terms.add(spelling);
    if (term == all.term_count_) {
      all.growing_->hashes.make(term) = hash_bytes(spelling);
      all.growing_->versions_by_term.add_key(all.term_count_++);
    }
    return term;
  };
  const auto describe = [](Descriptions& all, uint32_t owner, std::vector<Term>& fresh) {
    sort_distinct(fresh);
    const std::span<const Term> old = all.terms(owner);
    if (std::ranges::equal(fresh, old)) return;

    const uint32_t version = all.version_count_++;
    all.growing_->owners.make(version) = owner;
    for (const Term term : old) --all.holders_.edit(term);
    for (const Term term : fresh) {
      ++all.holders_.edit(term);
      all.growing_->versions_by_term.append(term, version);
    }
    all.described_ += static_cast<int>(old.empty()) - static_cast<int>(fresh.empty());
    Term* const kept = std::pmr::polymorphic_allocator<Term>(&all.growing_->arena).allocate(fresh.size());
    std::ranges::copy(fresh, kept);
    all.entries_.edit(owner) = {kept, static_cast<uint32_t>(fresh.size()), version};
  };

  std::vector<Term> fresh;
  for_each_term(attributes, [&](std::string_view spelling) { fresh.push_back(term_of(*this, spelling)); });
  describe(*this, number, fresh);

  // Stock and prices change without end. Once old versions outnumber the others, these move to new tables, and the old
  // tables go with the last snapshot that uses them.
  constexpr size_t kLeastOldVersions = 1024;
  if (version_count_ < size_t{2} * described_ + kLeastOldVersions) return;
  Descriptions compact;
  for (uint32_t version = 0; version < version_count_; ++version) {
    const uint32_t owner = growing_->owners[version];
    if (entries_[owner].version != version) continue;
    fresh.clear();
    for (const Term term : terms(owner)) fresh.push_back(term_of(compact, growing_->terms.name(term)));
    describe(compact, owner, fresh);
  }
  *this = std::move(compact);
}

void Descriptions::seal() {
  entries_.seal();
  holders_.seal();
}

}  // namespace recsys::data
