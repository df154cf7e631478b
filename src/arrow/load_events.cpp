#include <nlohmann/json.hpp>

#include "arrow/attribute_object.hpp"
#include "arrow/cells.hpp"
#include "arrow/loads.hpp"
#include "arrow/strings.hpp"
#include "engine/import.hpp"

namespace recsys::arrow {
namespace {

using data::NewEvent;

void append_context(const Value& cell, std::string& out) {
  const auto* const record = std::get_if<Record>(&cell);
  const auto* const map = std::get_if<Map>(&cell);
  if (record == nullptr && map == nullptr) {
    out += text_in(cell, "context", "structs, maps or JSON text");
    return;
  }
  AttributeObject context;
  record != nullptr ? context.set_all(*record) : context.set_all(*map);
  if (!context.empty()) out += context.text();
}

/// Holds the events of one append. Its size is ours and not the batches', which may be a row each or the whole table.
class EventBuffer {
 public:
  EventBuffer(Table& table, const Plan& plan) : table_(table), plan_(plan) {
    bind(Field::kUser, &NewEvent::user);
    bind(Field::kSession, &NewEvent::session);
    bind(Field::kItem, &NewEvent::item);
    bind(Field::kType, &NewEvent::type);
    bind(Field::kText, &NewEvent::text);
    bind(Field::kContext, &NewEvent::context);
    bind(Field::kTime, &NewEvent::time);
    bind(Field::kValue, &NewEvent::value);
    bind(Field::kRating, &NewEvent::rating);
    const auto has = [&](Field field) { return columns_.contains(field); };
    if (!has(Field::kUser) && !has(Field::kSession)) table.refuse_without("user", " or the session");
    const bool may_be_searches = has(Field::kText) && (has(Field::kType) || plan.type == "search");
    if (!has(Field::kItem) && !may_be_searches) table.refuse_without("item");
  }

  /// Adds the table's present row, and says whether it is time to flush.
  bool add_row() {
    constexpr size_t kMostEvents = 65536;
    constexpr size_t kMostBytes = size_t{16} << 20;
    size_t bytes = 0;
    for (Words& words : words_) {
      table_.read(words.column, [&](const Value& cell) { words.add(cell); });
      bytes += words.cells.bytes();
    }
    for (Numbers& numbers : numbers_) {
      table_.read(numbers.column, [&](const Value& cell) {
        numbers.cells.push_back(numbers.member == &NewEvent::time ? times_.read(cell) : number_in(cell));
      });
    }
    return ++count_ == kMostEvents || bytes >= kMostBytes;
  }

  void flush(engine::Import& import) {
    if (count_ == 0) return;
    try {
      import.append({count_, [&](size_t i) { return event_at(i); }});
    } catch (Error& error) {
      if (error.row < 0) throw;
      error.row += flushed_;
      const std::optional<Field> field = field_named(error.key);
      if (!field || !columns_.contains(*field)) throw;
      table_.blame(error, columns_.at(*field), error.row);
    }
    flushed_ += std::exchange(count_, 0);
    for (Words& words : words_) words.cells.clear();
    for (Numbers& numbers : numbers_) numbers.cells.clear();
  }

  /// Makes the checks that need every row, and says how the table was read.
  Json finish() const {
    Json reading{{"columns", Json::object()}, {"dropped", table_.dropped()}};
    for (const auto& [field, column] : columns_) reading["columns"][column.key] = table_.names()[column.place];
    try {
      if (const auto unit = times_.finish()) reading["time_unit"] = *unit;
    } catch (const Error& error) {
      table_.blame(error, columns_.at(Field::kTime), -1);
    }
    return reading;
  }

 private:
  struct Words {
    void add(const Value& cell) {
      cells.add([&](std::string& out) {
        if (member == &NewEvent::text) {
          out += text_in(cell, "text");
        } else if (member == &NewEvent::context) {
          append_context(cell, out);
        } else {
          ids.append(cell, out);
        }
      });
    }

    Table::Column column;
    NewEvent::Text NewEvent::* member;
    IdColumn ids;
    Strings cells;
  };

  struct Numbers {
    Table::Column column;
    std::optional<double> NewEvent::* member;
    std::vector<double> cells;
  };

  template <class T>
  void bind(Field field, std::optional<T> NewEvent::* member) {
    const std::optional<Table::Column> column = table_.take(plan_.finder, field, name_of(field));
    if (!column) return;
    columns_.emplace(field, *column);
    if constexpr (std::is_same_v<T, double>) {
      numbers_.push_back({*column, member});
    } else {
      words_.push_back({*column, member, IdColumn(field, plan_.exact_ids || field == Field::kType)});
    }
  }

  NewEvent event_at(size_t i) const {
    NewEvent event{.type = plan_.type};
    for (const Words& words : words_) {
      if (const std::string_view text = words.cells[i]; !text.empty()) event.*words.member = text;
    }
    for (const Numbers& numbers : numbers_) {
      if (!std::isnan(numbers.cells[i])) event.*numbers.member = numbers.cells[i];
    }
    return event;
  }

  Table& table_;
  const Plan& plan_;
  std::map<Field, Table::Column> columns_;
  std::vector<Words> words_;
  std::vector<Numbers> numbers_;
  TimeColumn times_;
  size_t count_ = 0;
  size_t flushed_ = 0;
};

}  // namespace

Json load_events(engine::Writer& writer, Table& table, const Plan& plan) {
  EventBuffer events(table, plan);
  engine::Import import(writer, plan.key ? Json{{"key", *plan.key}} : Json::object());
  while (!import.is_repeated() && table.next_row()) {
    if (events.add_row()) events.flush(import);
  }
  const Json reading = events.finish();
  events.flush(import);
  table.announce("storing the table");
  Json report = import.commit();
  engine::after_commit([&] { report.update(reading); });
  return report;
}

}  // namespace recsys::arrow
