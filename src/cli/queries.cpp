#include "cli/queries.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/errors.hpp"
#include "conventions/dates.hpp"
#include "conventions/json_string.hpp"
#include "conventions/text.hpp"

namespace recsys::cli {
namespace {

constexpr std::size_t kQueriesInBatch = 1024;
constexpr std::uint64_t kItemsInBatch = 1 << 16;
constexpr std::size_t kIdBytesInBatch = 4 << 20;

struct ListKey {
  std::string_view name;
  const char* const* recsys_request::* ids;
  std::uint64_t recsys_request::* count;
};

constexpr std::array<ListKey, 5> kListKeys = {{
    {"history", &recsys_request::history, &recsys_request::history_count},
    {"similar_to", &recsys_request::similar_to, &recsys_request::similar_to_count},
    {"candidates", &recsys_request::candidates, &recsys_request::candidates_count},
    {"predict", &recsys_request::candidates, &recsys_request::candidates_count},
    {"exclude", &recsys_request::exclude, &recsys_request::exclude_count},
}};

[[noreturn]] void refuse(const std::string& key, std::string_view expected, const Json& value) {
  const std::string given = value.is_structured() ? fmt::format("an {}", value.type_name()) : to_text(value);
  throw UsageError(fmt::format("{} must be {}, not {}", cite(key), expected, given));
}

// Also 17850.0, as data frames write it, but no number that a double may have rounded.
bool is_whole(const Json& value) {
  if (!value.is_number_float()) return value.is_number();
  const auto number = value.get<double>();
  return number == std::trunc(number) && std::abs(number) < 0x1p53;
}

std::uint64_t whole_number(const std::string& key, const Json& value, int least) {
  if (!is_whole(value) || value.get<double>() < least)
    refuse(key, fmt::format("a whole number from {} up", least), value);
  return value.get<std::uint64_t>();
}

// Straight into a string, fmt would resize it for every piece of the number.
void append_number(std::string& out, double number) {
  std::array<char, 32> digits;
  out.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number));
}

void append_list(std::string& out, const recsys_answer& answer) {
  out += R"({"items":[)";
  for (std::uint64_t i = 0; i < answer.count; ++i) {
    const recsys_item& item = item_at(answer, i);
    out += i == 0 ? R"({"item":)" : R"(,{"item":)";
    append_json_string(out, {item.item, item.item_length});
    out += R"(,"score":)";
    append_number(out, item.score);
    out += R"(,"source":)";
    append_json_string(out, item.source);
    if (item.explanation != nullptr) out.append(R"(,"explanation":)").append(item.explanation);
    out += '}';
  }
  out += R"(],"slot":)";
  append_json_string(out, answer.slot);
  fmt::format_to(std::back_inserter(out), FMT_COMPILE(",\"model_version\":{},\"unknown_ids\":{}}}\n"),
                 answer.model_version, answer.unknown_ids);
}

}  // namespace

double unix_seconds(const std::string& key, const Json& value) {
  if (value.is_number()) return value.get<double>();
  const std::string text = value.is_string() ? value.get<std::string>() : "";
  const auto date = parse_date(text, DayOrder::kDayFirst);
  if (!date || date != parse_date(text, DayOrder::kMonthFirst)) refuse(key, "Unix seconds or an ISO date", value);
  return *date;
}

Queries::Queries() {
  recsys_result* result = nullptr;
  call(recsys_result_create, &result);
  result_.reset(result);
}

Queries::Form Queries::form_of(const Json& query) {
  const auto items = query.find("predict");
  if (items == query.end() || items->is_null()) return Form::kList;
  return items->is_array() ? Form::kRatings : Form::kRating;
}

void Queries::add(const Json& query) {
  if (!query.is_object()) throw UsageError("a query must be a JSON object");
  form_ = form_of(query);
  if (form_ != Form::kList && !query.value("candidates", Json()).is_null()) {
    throw UsageError(R"("predict" names the items to rate, so it takes no "candidates")");
  }

  recsys_request request{};
  request.size = sizeof request;
  Json rules;
  for (const auto& [key, value] : query.get_ref<const Json::object_t&>()) {
    if (!value.is_null() && !set_request_key(request, key, value)) rules[key] = value;
  }
  if (!rules.is_null()) request.rules = strings_.keep(to_text(rules));
  requests_.push_back(request);
  items_asked_ += std::min(request.count, kItemsInBatch);
}

bool Queries::is_full() const {
  return size() >= kQueriesInBatch || items_asked_ >= kItemsInBatch || strings_.bytes() >= kIdBytesInBatch;
}

bool Queries::set_request_key(recsys_request& request, const std::string& key, const Json& value) {
  if (const auto* list = std::ranges::find(kListKeys, key, &ListKey::name); list != kListKeys.end()) {
    std::vector<const char*>& ids = lists_.emplace_back();
    if (value.is_object()) refuse(key, "a list of ids", value);
    for (const Json& id : value) ids.push_back(keep_id(key, id));  // A lone id iterates as a list of one.
    request.*list->ids = ids.data();
    request.*list->count = ids.size();
    if (list->ids == &recsys_request::candidates) request.flags |= RECSYS_REQUEST_HAS_CANDIDATES;
  } else if (key == "user") {
    request.user = keep_id(key, value);
  } else if (key == "session") {
    request.session = keep_id(key, value);
  } else if (key == "count") {
    request.count = whole_number(key, value, 1);
  } else if (key == "offset") {
    request.offset = whole_number(key, value, 0);
  } else if (key == "seed") {
    request.seed = whole_number(key, value, 0);
  } else if (key == "time") {
    request.time = unix_seconds(key, value);
    request.flags |= RECSYS_REQUEST_HAS_TIME;
  } else if (key == "context") {
    request.context = strings_.keep(to_text(value));
  } else {
    return false;
  }
  return true;
}

const char* Queries::keep_id(const std::string& key, const Json& value) {
  if (is_whole(value)) return strings_.keep(to_text(value.is_number_float() ? Json(value.get<std::int64_t>()) : value));
  const auto* id = value.get_ptr<const std::string*>();
  if (id == nullptr || id->find('\0') != std::string::npos)
    refuse(key, "made of ids, which are text or whole numbers", value);
  return strings_.keep(*id);
}

void Queries::clear() {
  requests_.clear();
  items_asked_ = 0;
  lists_.clear();
  strings_.clear();
}

void Queries::ask(const Engine& engine) {
  call(form_ == Form::kList ? recsys_recommend_batch : recsys_predict_batch, engine.get(), requests_.data(),
       requests_.size(), sizeof(recsys_request), result_.get());
  // A check reads the whole catalogue, and a mistake in a long run of queries shows among its first few rules.
  constexpr std::size_t kMostChecks = 16;
  for (std::size_t i = 0; i < requests_.size() && checked_rules_.size() < kMostChecks; ++i) {
    const char* const rules = requests_[i].rules != nullptr ? requests_[i].rules : "{}";
    if (!checked_rules_.contains(rules)) engine.warn_about_rules(checked_rules_.emplace(rules).first->c_str());
  }
}

void Queries::append_answer(std::string& out, std::size_t index) const {
  const recsys_answer& given = answer(index);
  if (form_ == Form::kList) {
    append_list(out, given);
    return;
  }
  const auto append_each = [&](std::string_view key, auto field) {
    fmt::format_to(std::back_inserter(out), R"("{}{})", key, form_ == Form::kRating ? R"(":)" : R"(s":[)");
    for (std::uint64_t i = 0; i < given.count; ++i) {
      fmt::format_to(std::back_inserter(out), "{}{}", i == 0 ? "" : ",", item_at(given, i).*field);
    }
    if (form_ == Form::kRatings) out += ']';
  };
  out += '{';
  append_each("rating", &recsys_item::score);
  if (given.count > 0 && item_at(given, 0).explanation != nullptr) {
    out += ',';
    append_each("explanation", &recsys_item::explanation);
  }
  out += "}\n";
}

}  // namespace recsys::cli
