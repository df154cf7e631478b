#include "arrow/import.hpp"

#include <nlohmann/json.hpp>

#include "arrow/loads.hpp"

namespace recsys::arrow {
namespace {

std::optional<Field> subject_from(const Json& options) {
  constexpr std::array<std::optional<Field>, 3> kSubjects{std::nullopt, Field::kItem, Field::kUser};
  return options.contains("what") ? kSubjects[choose(options["what"], "what", {"events", "items", "users"})]
                                  : kSubjects[0];
}

void choose_columns(const Json& columns, FieldFinder& finder) {
  if (!columns.is_object()) refuse_value(columns, "columns", "a JSON object");
  const std::optional<Field> subject = finder.subject();
  std::vector<std::string_view> fields{"id"};
  if (!subject) {
    fields.resize(kFields.size());
    std::ranges::transform(kFields, fields.begin(), name_of);
  }
  check_keys(columns, "field", fields);
  for (const auto& [field, column] : columns.items()) {
    finder.choose(subject ? name_of(*subject) : field, column.is_null() ? "" : name_from(column, field));
  }
}

Plan plan_from(const Json& options) {
  check_keys(options, "import option", {"what", "columns", "exact_ids", "type", "key"});
  Plan plan{FieldFinder(subject_from(options))};
  if (options.contains("columns")) choose_columns(options["columns"], plan.finder);
  plan.exact_ids = flag_in(options, "exact_ids");
  const auto for_events = [&](const char* key) -> std::optional<std::string> {
    if (!options.contains(key)) return {};
    if (plan.finder.subject()) fail(RECSYS_INVALID_ARGUMENT, key, R"("{}" is an option for events alone)", key);
    return name_from(options[key], key);
  };
  plan.type = for_events("type");
  plan.key = for_events("key");
  return plan;
}

}  // namespace

Json import_table(engine::Writer& writer, Stream& stream, const Json& options, Progress progress) {
  const Plan plan = plan_from(options);
  writer.require_writable();
  Table table(stream, progress);
  return plan.finder.subject() ? load_attributes(writer, table, plan) : load_events(writer, table, plan);
}

}  // namespace recsys::arrow
