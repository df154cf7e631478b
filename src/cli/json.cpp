#include "cli/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/errors.hpp"
#include "conventions/text.hpp"
#include "recsys_c.h"

namespace recsys::cli {

std::string to_text(const Json& value) {
  try {
    return value.dump();
  } catch (const Json::type_error&) {
    throw UsageError("an argument is not valid UTF-8");
  }
}

Json parse_json(std::string_view text) {
  // Copying and writing JSON recurse, so depth has to be refused here, before the library gets to do so.
  const auto limit_depth = [](int depth, Json::parse_event_t, const Json&) {
    if (depth > RECSYS_MAX_JSON_DEPTH) throw UsageError("the JSON is nested too deeply");
    return true;
  };
  try {
    return Json::parse(text, limit_depth);
  } catch (const Json::exception& error) {
    throw UsageError(json_syntax_message(error));
  }
}

Json parse_typed_value(std::string_view text) {
  const bool is_json = text.starts_with('{') || text.starts_with('[') || Json::accept(text);
  return is_json ? parse_json(text) : Json(text);
}

void apply_assignment(Json& object, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  const std::vector<std::string> path = split(assignment.substr(0, equals), '.');
  if (equals == std::string_view::npos || std::ranges::any_of(path, &std::string::empty)) {
    throw UsageError(fmt::format("{} is not of the form KEY=VALUE", cite(assignment)));
  }
  if (path.size() > RECSYS_MAX_JSON_DEPTH) throw UsageError("the key is nested too deeply");
  Json* place = &object;
  for (const std::string& key : path) {
    if (!place->is_object()) *place = Json::object();
    place = &(*place)[key];
  }
  *place = parse_typed_value(assignment.substr(equals + 1));
}

std::string json_syntax_message(const std::exception& error) {
  std::string_view what = error.what();
  const std::size_t column = what.find("column ");
  if (column == std::string_view::npos) return fmt::format("not valid JSON:{}", what.substr(what.find(']') + 1));
  what = what.substr(0, what.find("; last read"));
  return fmt::format("not valid JSON at {}", what.substr(column));
}

}  // namespace recsys::cli
