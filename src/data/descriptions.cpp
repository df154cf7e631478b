#include "data/descriptions.hpp"

#include <algorithm>
#include <vector>

#include "base/strings.hpp"
#include "data/terms.hpp"

namespace recsys::data {

void Descriptions::put(uint32_t number, const Json& attributes) {
  std::vector<Term> fresh;
  for_each_term(attributes, [&](std::string_view term) {
    if (fresh.emplace_back(growing_->terms.add(term)) < term_count_) return;
    growing_->hashes.make(term_count_) = hash_bytes(term);
    growing_->versions_by_term.add_key(term_count_++);
  });
  std::ranges::sort(fresh);
  fresh.erase(std::ranges::unique(fresh).begin(), fresh.end());
  const std::span<const Term> old = terms(number);
  if (std::ranges::equal(fresh, old)) return;

  const uint32_t version = version_count_++;
  growing_->owners.make(version) = number;
  for (const Term term : old) --holders_.edit(term);
  for (const Term term : fresh) {
    ++holders_.edit(term);
    growing_->versions_by_term.append(term, version);
  }
  described_ += static_cast<int>(old.empty()) - static_cast<int>(fresh.empty());
  Term* const kept = std::pmr::polymorphic_allocator<Term>(&growing_->arena).allocate(fresh.size());
  std::ranges::copy(fresh, kept);
  entries_.edit(number) = {kept, static_cast<uint32_t>(fresh.size()), version};
}

void Descriptions::seal() {
  entries_.seal();
  holders_.seal();
}

}  // namespace recsys::data
