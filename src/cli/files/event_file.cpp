#include "cli/files/event_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "conventions/text.hpp"

namespace recsys::cli {
namespace {

constexpr std::size_t kBatchEvents = 1 << 16;
constexpr std::size_t kBatchBytes = 32 << 20;

ColumnNames event_column_names(const FileOptions& options) {
  ColumnNames names(options.columns);
  const auto require_field = [](std::string_view name) {
    if (field_named(name)) return;
    throw UsageError(
        fmt::format("--columns: {} is none of user, session, item, type, value, rating, time, text and "
                    "context; \"-\" drops a column",
                    cite(name)));
  };
  for (const auto& [name, column] : names.by_name()) require_field(name);
  for (const std::string& name : names.by_place()) {
    if (!name.empty() && name != options.order_by) require_field(name);
  }
  return names;
}

}  // namespace

EventFile::EventFile(const std::string& path, FileOptions options, OnProgress on_progress)
    : options_(std::move(options)),
      names_(event_column_names(options_)),
      file_(path, options_, names_, std::move(on_progress)) {
  try {
    survey();
  } catch (const BadText& fault) {
    throw file_.error(fault);
  }
  settle();
}

// JSON Lines may bring a new key on any line, so each column that could hold a field is observed from its first
// appearance, and the choice among them comes last. A header allows that choice, and its errors, at once.
void EventFile::survey() {
  std::size_t columns_met = 0;
  const auto meet_new_columns = [&] {
    while (columns_met < file_.columns().size()) bind_candidates(columns_met++);
  };
  meet_new_columns();
  if (!file_.layout().json_lines) keep_best_bindings();
  file_.scan("checking", [&](const Row& row) {
    meet_new_columns();
    if (const std::string* const type = dropped_type(row)) {
      ++dropped_[*type];
      return;
    }
    for (Binding& binding : bindings_) {
      const Cell& cell = row.cells[binding.column];
      if (binding.nulls.contains(cell)) continue;
      ++binding.filled;
      std::visit([&](auto& format) { format.observe(cell, row.line); }, binding.format);
    }
  });
  if (file_.layout().json_lines) keep_best_bindings();
}

void EventFile::bind_candidates(std::size_t column) {
  const std::string& name = file_.columns()[column];
  const auto bind = [&](std::optional<Field> field, auto format) {
    bindings_.push_back({field, column, Nulls(options_, field == Field::kUser), std::move(format)});
  };
  for (const Field field : kFields) {
    if (!names_.may_hold(name, field)) continue;
    if (field == Field::kUser || field == Field::kSession || field == Field::kItem) {
      bind(field, IdColumn(options_, field));
    } else if (field == Field::kValue || field == Field::kRating) {
      bind(field, NumberColumn(options_, file_.layout()));
    } else if (field == Field::kTime) {
      bind(field, TimeColumn(options_));
    } else {
      bind(field, TextColumn());
    }
  }
  if (!options_.order_by.empty() && fold_name(name) == fold_name(options_.order_by)) {
    bind({}, NumberColumn(options_, file_.layout()));
  }
}

void EventFile::keep_best_bindings() {
  const auto keep_only = [&](std::optional<Field> field, std::optional<std::size_t> column) {
    std::erase_if(bindings_,
                  [&](const Binding& binding) { return binding.field == field && binding.column != column; });
  };
  for (const Field field : kFields) keep_only(field, names_.find(field, file_.columns()));
  if (!options_.order_by.empty()) keep_only({}, find_column(options_.order_by, file_.columns()));

  const auto require = [&](Field field, bool needed, std::string_view reason, std::string_view or_else = "") {
    if (!needed || binding_of(field) != nullptr) return;
    throw BadText(fmt::format("no column holds the {0}{1}; name it with --columns {0}=COLUMN ({2}){3}", name_of(field),
                              reason, list_columns(file_.columns()), or_else));
  };
  require(Field::kUser, binding_of(Field::kSession) == nullptr, " or the session",
          ", or if the rows describe items, import them with --items");
  const bool may_be_searches =
      binding_of(Field::kText) != nullptr && (binding_of(Field::kType) != nullptr || options_.type == "search");
  require(Field::kItem, !may_be_searches, "", ", or if the rows describe users, import them with --users");
  require(Field::kType, !options_.dropped_types.empty(), ", which --drop-type goes by");
  require(Field::kValue, !options_.negative_type.empty(), ", whose sign --negative-type goes by");
  require(Field::kTime, !options_.order_by.empty(), ", whose ties --order-by breaks");
  require(Field::kTime, !options_.date_format.empty(), ", which --date-format describes");
}

void EventFile::settle() {
  reading_ = file_.blank_reading();
  std::uint64_t rows = reading_.rows;
  for (const auto& [type, count] : dropped_) rows -= count;
  for (Binding& binding : bindings_) {
    std::string how = file_.at(
        0, binding.column, [&] { return std::visit([](auto& format) { return format.settle(); }, binding.format); });
    if (binding.filled < rows) how += fmt::format("; none in {}", count_of(rows - binding.filled, "row"));
    for (const std::string& type : options_.dropped_types) {
      if (binding.field == Field::kType && !dropped_.contains(type))
        how += fmt::format("; no row has {} to drop", cite(type));
    }
    if (binding.field == Field::kValue && !options_.negative_type.empty()) {
      how += fmt::format("; a negative one makes the type {}", options_.negative_type);
    }
    Reading::Column& column = reading_.columns[binding.column];
    if (!column.read_as.empty()) column.read_as += ", ";
    column.read_as += binding.field ? name_of(*binding.field) : "order";
    column.how = how;
  }
  if (options_.type.empty() && binding_of(Field::kType) == nullptr && binding_of(Field::kRating) == nullptr) {
    reading_.assumed_type = "view";
  }
}

const EventFile::Binding* EventFile::binding_of(std::optional<Field> field) const {
  const auto found = std::ranges::find(bindings_, field, &Binding::field);
  return found == bindings_.end() ? nullptr : &*found;
}

void EventFile::read(const Sink& sink) {
  const bool sorting = !options_.order_by.empty();
  file_.scan("reading", [&](const Row& row) {
    if (dropped_type(row) != nullptr) {
      ++reading_.dropped_rows;
      return;
    }
    append(row);
    if (!sorting && (events_.size() == kBatchEvents || strings_.bytes() >= kBatchBytes)) flush(sink);
  });
  if (sorting) sort_events();
  flush(sink);
}

const std::string* EventFile::dropped_type(const Row& row) const {
  for (const std::string& type : options_.dropped_types) {
    const auto says_so = [&](const Binding& binding) {
      return binding.field == Field::kType && trim(row.cells[binding.column].text) == type;
    };
    if (std::ranges::any_of(bindings_, says_so)) return &type;
  }
  return nullptr;
}

void EventFile::append(const Row& row) {
  recsys_event& event = events_.emplace_back();
  Origin& origin = origins_.emplace_back(Origin{row.line});
  if (!options_.type.empty()) event.type = options_.type.c_str();
  for (Binding& binding : bindings_) {
    const Cell& cell = row.cells[binding.column];
    if (!binding.nulls.contains(cell))
      file_.at(row.line, binding.column, [&] { convert(binding, cell, event, origin); });
  }
  if (event.value < 0) {
    if (options_.negative_type.empty()) {
      throw file_.error(
          row.line, binding_of(Field::kValue)->column,
          fmt::format("{} is negative; if such rows are returns, pass --negative-type return", event.value));
    }
    event.type = options_.negative_type.c_str();
    event.value = -event.value;
  }
}

void EventFile::convert(Binding& binding, const Cell& cell, recsys_event& event, Origin& origin) {
  const auto id = [&] { return strings_.keep(std::get<IdColumn>(binding.format).read(cell)); };
  const auto number = [&] { return std::get<NumberColumn>(binding.format).read(cell); };
  if (!binding.field) {
    origin.order = number();
    return;
  }
  switch (*binding.field) {
    case Field::kUser:
      event.user = id();
      break;
    case Field::kSession:
      event.session = id();
      break;
    case Field::kItem:
      event.item = id();
      break;
    case Field::kType:
      event.type = strings_.keep(cell.is_exact ? cell.text : trim(cell.text));
      break;
    case Field::kValue:
      event.value = number();
      event.flags |= RECSYS_EVENT_HAS_VALUE;
      break;
    case Field::kRating:
      event.rating = number();
      event.flags |= RECSYS_EVENT_HAS_RATING;
      break;
    case Field::kTime:
      event.time = std::get<TimeColumn>(binding.format).read(cell);
      event.flags |= RECSYS_EVENT_HAS_TIME;
      break;
    case Field::kText:
      event.text = strings_.keep(cell.text);
      break;
    case Field::kContext:
      event.context = strings_.keep(cell.text);
      break;
  }
}

// Events of equal time keep their order of arrival in the engine, so that is the order to get right.
void EventFile::sort_events() {
  std::vector<std::size_t> places(events_.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, {}, [&](std::size_t i) { return std::tuple(events_[i].time, origins_[i].order, i); });
  const auto rearrange = [&]<class T>(std::vector<T>& values) {
    std::vector<T> sorted;
    sorted.reserve(values.size());
    for (const std::size_t i : places) sorted.push_back(values[i]);
    values = std::move(sorted);
  };
  rearrange(events_);
  rearrange(origins_);
}

void EventFile::flush(const Sink& sink) {
  for (std::size_t start = 0; start < events_.size(); start += kBatchEvents) {
    try {
      sink(std::span(events_).subspan(start, std::min(kBatchEvents, events_.size() - start)));
    } catch (const LibraryError& error) {
      if (error.row < 0) throw;
      throw restate(error, origins_.at(start + error.row).line);
    }
  }
  events_.clear();
  origins_.clear();
  strings_.clear();
}

DataError EventFile::restate(const LibraryError& error, std::uint64_t line) const {
  const std::optional<Field> field = field_named(error.key);
  std::string message = error.what();
  if (field == Field::kType) message += "; from here, that is: recsys config DB event_types.NAME=WEIGHT";
  if (field == Field::kRating) message += "; from here, that is: recsys config DB rating_scale=[LOWEST,HIGHEST]";
  if ((field == Field::kType || field == Field::kItem) && binding_of(Field::kType) != nullptr) {
    message += "; --drop-type NAME leaves out the rows of a type";
  }
  const Binding* binding = field ? binding_of(field) : nullptr;
  return binding != nullptr ? file_.error(line, binding->column, message) : file_.error(BadText(message, line));
}

}  // namespace recsys::cli
