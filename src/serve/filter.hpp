#pragma once

#include <string>
#include <vector>

#include "data/column.hpp"
#include "data/snapshot.hpp"
#include "index/selection.hpp"

namespace recsys::serve {

/// A condition on attributes, in MongoDB's terms. Every operator is put as a range, a set, a presence, "or" and "not".
struct Condition {
  /// The last four compare with one number or one string.
  enum class Is { kAnyOf, kPresent, kAmong, kAbove, kAtLeast, kBelow, kAtMost };

  /// `place` is where it stands in the rules, as "boost[0].filter". Errors name it.
  static Condition parse(const Json& filter, const std::string& place);

  static Condition all_of(std::vector<Condition> parts);
  /// As "$nin".
  static Condition none_of(const std::string& attribute, const Json& values);

  /// Those of a page that meet it.
  data::Places evaluate(const data::AttributeTable& table, size_t page) const;

  Is is = Is::kAnyOf;
  bool negated = false;
  std::vector<Condition> parts;  ///< Of kAnyOf.

  std::string place;
  std::string attribute;
  // The values to compare with. All but the booleans are sorted.
  std::vector<data::Number> numbers;
  std::vector<std::string> strings;
  std::vector<bool> booleans;
  std::vector<std::vector<std::string>> lists;
  bool matches_missing = false;
};

/// A condition with the items that met it when it was last asked. It belongs to one thread.
class Filter {
 public:
  explicit Filter(Condition condition) : condition_(std::move(condition)) {}

  const Condition& condition() const { return condition_; }

  /// Only the pages that changed since the last call are looked at again.
  const index::Selection& select(const data::Snapshot& data) const;

 private:
  static constexpr Stamp kNever = UINT64_MAX;

  Condition condition_;
  mutable index::Selection selection_;
  mutable Stamp table_stamp_ = kNever;
  mutable std::vector<Stamp> page_stamps_;
  mutable size_t items_ = 0;
};

}  // namespace recsys::serve
