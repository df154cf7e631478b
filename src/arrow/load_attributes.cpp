#include <nlohmann/json.hpp>
#include <set>

#include "arrow/attribute_object.hpp"
#include "arrow/cells.hpp"
#include "arrow/loads.hpp"
#include "arrow/strings.hpp"
#include "conventions/text.hpp"
#include "engine/writes.hpp"

namespace recsys::arrow {
namespace {

struct Attribute {
  Table::Column column;
  bool is_list;
};

std::vector<Attribute> take_attributes(Table& table, size_t id_place) {
  std::vector<Attribute> attributes;
  std::set<std::string_view> names;
  for (size_t place = 0; place < table.names().size(); ++place) {
    const std::string& name = table.names()[place];
    // pandas adds the latter for an index that has no name.
    const bool is_nameless = name.empty() || name.starts_with("__index_level_");
    if (place == id_place || is_nameless || !suits_attribute(table.type(place))) continue;
    if (!names.insert(name).second)
      fail(RECSYS_INVALID_DATA, name, "two columns are called {}; rename one", cite(name));
    attributes.push_back({table.take(place, name), names_a_list(name)});
  }
  return attributes;
}

std::string attributes_in_row(const Table& table, std::span<const Attribute> attributes) {
  AttributeObject object;
  for (const Attribute& attribute : attributes) {
    table.read(attribute.column, [&](const Value& cell) {
      attribute.is_list ? object.set_list(attribute.column.key, cell) : object.set(attribute.column.key, cell);
    });
  }
  return object.text();
}

}  // namespace

Json load_attributes(engine::Writer& writer, Table& table, const Plan& plan) {
  const Field subject = *plan.finder.subject();
  const std::optional<Table::Column> id_column = table.take(plan.finder, subject, "id");
  if (!id_column) table.refuse_without("id");
  const std::vector<Attribute> attributes = take_attributes(table, id_column->place);

  IdColumn id_reader(subject, plan.exact_ids);
  Strings ids;
  Strings objects;
  while (table.next_row()) {
    if (ids.size() == RECSYS_MAX_ARRAY_SIZE) {
      fail(RECSYS_TOO_LARGE, "stream", "the table has more rows than the limit of {} for one put", ids.size());
    }
    table.read(*id_column, [&](const Value& cell) {
      if (std::holds_alternative<Missing>(cell)) fail(RECSYS_INVALID_DATA, "id", "the id is missing");
      ids.add([&](std::string& out) { id_reader.append(cell, out); });
    });
    objects.add([&](std::string& out) { out += attributes_in_row(table, attributes); });
  }

  Json report{{"added", ids.size()},
              {"repeated", false},
              {"columns", {{"id", table.names()[id_column->place]}}},
              {"attributes", Json::array()},
              {"dropped", table.dropped()}};
  for (const Attribute& attribute : attributes) report["attributes"].push_back(attribute.column.key);
  table.announce("storing the table");
  try {
    engine::put_attributes(writer, subject == Field::kItem ? data::kItems : data::kUsers,
                           {ids.size(), [&](size_t i) { return engine::NewAttributes{ids[i], objects[i]}; }});
  } catch (const Error& error) {
    if (error.key != "id") throw;
    table.blame(error, *id_column, error.row);
  }
  return report;
}

}  // namespace recsys::arrow
