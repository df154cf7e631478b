#include "models/lexicon.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "data/terms.hpp"
#include "text/words.hpp"

namespace recsys::models {

void Lexicon::Census::add(Key key, size_t owner) {
  Count& count = counts_[key];
  count.owners += std::exchange(count.last_owner, owner) != owner ? 1 : 0;
}

void Lexicon::Census::put(Weights& weights, const std::string& name, size_t most) const {
  std::vector<std::pair<size_t, Key>> common;
  for (const auto& [key, count] : counts_) {
    if (count.owners > 1) common.emplace_back(count.owners, key);
  }
  std::ranges::sort(common, std::greater());
  compute::Matrix<uint32_t> halves(std::min(most, common.size()), 2);
  for (Row row = 0; row < halves.rows(); ++row) {
    halves[row][0] = common[row].second >> 32;
    halves[row][1] = common[row].second;
  }
  weights.put(name, std::move(halves));
}

Lexicon::Lexicon(const Weights& weights, std::string_view name) {
  const auto halves = weights.matrix<uint32_t>(name, Weights::kAny, 2);
  size_ = halves.rows;
  for (Row row = 0; row < size_; ++row) rows_.emplace(Key{halves[row][0]} << 32 | halves[row][1], row);
}

void for_each_trait(const data::Snapshot& data, data::UserId user, const Json* context, Lexicon::Visit visit) {
  constexpr uint64_t kSeedOfContext = 1;
  if (user != data::UserId::kNone) {
    const data::Descriptions& users = data.attributes(data::kUsers).descriptions();
    for (const data::Descriptions::Term term : users.terms(number(user))) visit(users.hash(term));
  }
  if (context == nullptr) return;
  data::for_each_term(*context, [&](std::string_view term) { visit(hash_bytes(term, kSeedOfContext)); });
}

void for_each_token(std::string_view search, Lexicon::Visit visit) {
  constexpr size_t kLongestSearch = 256;
  Lexicon::Key before = 0;
  text::for_each_word(search.substr(0, kLongestSearch), [&](std::string_view word) {
    if (before != 0) visit(hash_bytes(word, before));
    visit(before = hash_bytes(word));
    return true;
  });
}

}  // namespace recsys::models
