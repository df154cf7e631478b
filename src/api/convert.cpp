#include "api/convert.hpp"

#include <cstdlib>
#include <nlohmann/json.hpp>

namespace recsys::api {
namespace {

std::optional<std::string_view> text(const char* string) {
  return string != nullptr ? std::optional<std::string_view>(string) : std::nullopt;
}

std::optional<double> number(double value, uint64_t zero_is_meant) {
  return value != 0 || zero_is_meant != 0 ? std::optional(value) : std::nullopt;
}

void check_flags(uint64_t flags, uint64_t known) {
  if ((flags & ~known) != 0) fail(RECSYS_INVALID_ARGUMENT, "flags", "unknown flags 0x{:X}", flags & ~known);
}

}  // namespace

void check_array(const void* array, uint64_t count, std::string_view name, uint64_t limit) {
  if (array == nullptr && count != 0)
    fail(RECSYS_INVALID_ARGUMENT, name, "{} is NULL, and its count is {}", name, count);
  if (count > limit) {
    fail(RECSYS_TOO_LARGE, name, "{} has {} elements, and the limit is {}", name, count, limit);
  }
}

engine::Ids ids_from(const char* const* array, uint64_t count, std::string_view name) {
  check_array(static_cast<const void*>(array), count, name);
  return {array, count};
}

data::NewEvent convert(const recsys_event& event) {
  check_flags(event.flags,
              RECSYS_EVENT_HAS_TIME | RECSYS_EVENT_HAS_VALUE | RECSYS_EVENT_HAS_RATING | RECSYS_EVENT_UNTIMED);
  if (event.sequence != 0 && event.source == nullptr) fail(RECSYS_INVALID_DATA, "source", "a sequence needs a source");
  return {.user = text(event.user),
          .session = text(event.session),
          .item = text(event.item),
          .type = text(event.type),
          .text = text(event.text),
          .context = text(event.context),
          .source = text(event.source),
          .sequence = event.sequence,
          .time = number(event.time, event.flags & RECSYS_EVENT_HAS_TIME),
          .value = number(event.value, event.flags & RECSYS_EVENT_HAS_VALUE),
          .rating = number(event.rating, event.flags & RECSYS_EVENT_HAS_RATING),
          .untimed = (event.flags & RECSYS_EVENT_UNTIMED) != 0};
}

engine::NewAttributes convert(const recsys_attributes& row) {
  return {&required(row.id, "id"), text(row.attributes).value_or("{}")};
}

serve::Request convert(const recsys_request& request) {
  check_flags(request.flags, RECSYS_REQUEST_HAS_TIME | RECSYS_REQUEST_HAS_CANDIDATES | RECSYS_REQUEST_HAS_COUNT);
  serve::Request converted{.user = text(request.user),
                           .session = text(request.session),
                           .history = ids_from(request.history, request.history_count, "history"),
                           .similar_to = ids_from(request.similar_to, request.similar_to_count, "similar_to"),
                           .exclude = ids_from(request.exclude, request.exclude_count, "exclude"),
                           .offset = request.offset,
                           .time = number(request.time, request.flags & RECSYS_REQUEST_HAS_TIME),
                           .seed = request.seed,
                           .context = text(request.context)};
  if (request.candidates_count != 0 || (request.flags & RECSYS_REQUEST_HAS_CANDIDATES) != 0) {
    converted.candidates = ids_from(request.candidates, request.candidates_count, "candidates");
  }
  if (request.count != 0 || (request.flags & RECSYS_REQUEST_HAS_COUNT) != 0) converted.count = request.count;
  if (request.rules != nullptr) converted.rules = request.rules;
  return converted;
}

Json object_from(const char* json, std::string_view name) { return parse_object(text(json).value_or("{}"), name); }

void give_text(const std::string& text, char** output) {
  *output = strdup(text.c_str());
  if (*output == nullptr) throw std::bad_alloc();
}

void give(const Json& json, char** output) {
  if (output == nullptr) return;
  // A report may quote a path, which need not be UTF-8.
  give_text(json.dump(-1, ' ', false, Json::error_handler_t::replace), output);
}

void give_receipt(const Json& report, char** output) {
  engine::after_commit([&] { give(report, output); });
}

void ProgressRelay::operator()(std::string_view stage, double fraction) const {
  if (callback_ == nullptr) return;
  const std::string name(stage);
  const recsys_progress progress{sizeof progress, name.c_str(), fraction, clock_.seconds()};
  if (callback_(&progress, user_data_) != 0) fail(RECSYS_CANCELLED, "", "cancelled while {}", stage);
}

}  // namespace recsys::api
