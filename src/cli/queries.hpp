#pragma once

#include <deque>
#include <set>
#include <string>
#include <vector>

#include "cli/engine.hpp"
#include "cli/json.hpp"
#include "cli/string_arena.hpp"
#include "recsys_c.h"

namespace recsys::cli {

// A number, or an ISO date. Throws UsageError in the name of `key`.
double unix_seconds(const std::string& key, const Json& value);

// Queries as the command line takes them, JSON objects with request keys and rule keys side by side, and their answers.
class Queries {
 public:
  Queries();

  // One batch asks for lists or for ratings, but not for both.
  bool accepts(const Json& query) const { return requests_.empty() || form_of(query) == form_; }

  // Whatever is not a request key goes to the rules, for the library to judge. Throws UsageError.
  void add(const Json& query);

  std::size_t size() const { return requests_.size(); }
  // Whether they are enough for one batch: very many, or so long that they or their answers would outgrow the caches.
  bool is_full() const;
  // Forgets the queries from `size` on.
  void truncate(std::size_t size) { requests_.resize(size); }
  void clear();

  // Also warns of rules that the catalogue makes pointless. Throws LibraryError, whose row is the query at fault.
  void ask(const Engine& engine);
  const recsys_answer& answer(std::size_t index) const { return *recsys_result_answer(result_.get(), index); }

  // Appends an answer as a line of JSON.
  void append_answer(std::string& out, std::size_t index) const;

 private:
  enum class Form { kList, kRating, kRatings };

  static Form form_of(const Json& query);
  bool set_request_key(recsys_request& request, const std::string& key, const Json& value);
  const char* keep_id(const std::string& key, const Json& value);

  Form form_ = Form::kList;
  std::vector<recsys_request> requests_;
  std::uint64_t items_asked_ = 0;
  std::deque<std::vector<const char*>> lists_;
  StringArena strings_;
  std::set<std::string, std::less<>> checked_rules_;
  Handle<recsys_result, recsys_result_free> result_;
};

inline const recsys_item& item_at(const recsys_answer& answer, std::uint64_t index) {
  return *RECSYS_ANSWER_ITEM(&answer, index);
}

}  // namespace recsys::cli
