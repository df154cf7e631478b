#include "arrow/table.hpp"

#include "conventions/text.hpp"

namespace recsys::arrow {

Table::Table(Stream& stream, Progress progress)
    : stream_(stream), progress_(progress), schema_(parse_schema(stream.schema())), taken_(schema_) {
  if (schema_.kind != Kind::kStruct) {
    fail(RECSYS_INVALID_ARGUMENT, "stream", "the stream holds one column of {}, not a table", schema_.label);
  }
  for (Type& column : taken_.children) {
    names_.push_back(column.name);
    column.kind = Kind::kOpaque;
  }
  is_taken_.resize(names_.size());
}

Table::Column Table::take(size_t place, std::string_view key) {
  taken_.children[place].kind = type(place).kind;
  is_taken_[place] = true;
  return {place, std::string(key)};
}

std::optional<Table::Column> Table::take(const FieldFinder& finder, Field field, std::string_view key) {
  const std::vector<size_t> found = finder.best(field, names_);
  if (found.size() > 1) {
    fail(RECSYS_INVALID_DATA, key, R"(both {0} and {1} could be the {2}; choose with "columns": {{"{2}": COLUMN}})",
         cite(names_[found[0]]), cite(names_[found[1]]), key);
  }
  if (!found.empty()) return take(found[0], key);
  if (finder.chosen(field).empty()) return {};
  fail(RECSYS_INVALID_ARGUMENT, key, "there is no column {}; {}", cite(finder.chosen(field)), list_columns(names_));
}

std::vector<std::string> Table::dropped() const {
  std::vector<std::string> dropped;
  for (size_t place = 0; place < names_.size(); ++place) {
    if (!is_taken_[place]) dropped.push_back(names_[place]);
  }
  return dropped;
}

void Table::refuse_without(std::string_view key, std::string_view alternative) const {
  fail(RECSYS_INVALID_DATA, key, R"(no column holds the {0}{1}; name it with "columns": {{"{0}": COLUMN}} ({2}))", key,
       alternative, names_.empty() ? "the table has no columns" : list_columns(names_));
}

bool Table::next_row() {
  constexpr int64_t kRowsPerReport = 16384;
  ++row_;
  while (!batch_ || next_in_batch_ == batch_->length()) {
    if (!next_batch()) return false;
  }
  if (next_in_batch_ != 0 && next_in_batch_ % kRowsPerReport == 0) {
    progress_(stage_, static_cast<double>(next_in_batch_) / static_cast<double>(batch_->length()));
  }
  const Value fields = batch_->at(next_in_batch_++);
  const auto* const record = std::get_if<Record>(&fields);
  if (record == nullptr) at_row(row_, [] { fail(RECSYS_INVALID_DATA, "", "the whole row is null"); });
  slot_ = record->row;
  return true;
}

bool Table::next_batch() {
  batch_.reset();
  const ArrowArray* const array = stream_.next();
  if (array == nullptr) return false;
  batch_.emplace(taken_, array);
  next_in_batch_ = 0;
  // A stream does not tell its length, so each batch is a stage.
  stage_ = fmt::format("reading batch {}", ++batch_count_);
  progress_(stage_, 0);
  return true;
}

void Table::blame(const Error& error, const Column& column, int64_t row) const {
  Error blamed(error.status, column.key,
               fmt::format("column {} ({}): {}", cite(names_[column.place]), type(column.place).label, error.what()));
  blamed.row = row;
  throw std::move(blamed);
}

}  // namespace recsys::arrow
