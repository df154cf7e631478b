#include "cli/files/export_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <nlohmann/json.hpp>

#include "cli/errors.hpp"
#include "cli/files/export_cells.hpp"
#include "cli/terminal/printable.hpp"

namespace recsys::cli {
namespace {

// Cuts one of the library's compact rows into the JSON text of each column, which is empty where it has none. Returns
// false if the row has an escape or an object inside, and so needs a parser, which takes longer than the whole scan.
bool split_plain(std::string_view row, const std::vector<std::string>& columns, std::vector<std::string_view>& values) {
  if (row.find('\\') != std::string_view::npos) return false;
  values.assign(columns.size(), {});
  // What is left starts at the brace or the comma before a key.
  while (row != "}") {
    const std::string_view key = row.substr(2, row.find('"', 2) - 2);
    row.remove_prefix(key.size() + std::string_view(R"(,"":)").size());
    const auto column = std::ranges::find(columns, key);
    if (row.front() == '{' || column == columns.end()) return false;
    const std::size_t size = row.front() == '"' ? row.find('"', 1) + 1 : std::min(row.find(','), row.size() - 1);
    values[column - columns.begin()] = row.substr(0, size);
    row.remove_prefix(size);
  }
  return true;
}

}  // namespace

ExportWriter::ExportWriter(std::optional<std::string> path) : path_(std::move(path)) {
  if (path_) {
    const int descriptor = open(path_->c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    file_ = descriptor >= 0 ? fdopen(descriptor, "w") : nullptr;
    if (file_ == nullptr) fail();
  }
  is_terminal_ = isatty(fileno(file_)) != 0;
}

ExportWriter::~ExportWriter() {
  if (file_ != stdout) std::fclose(file_);
  if (path_) unlink(path_->c_str());
}

void ExportWriter::write_header(std::vector<std::string> columns, std::size_t first_untyped) {
  columns_ = std::move(columns);
  first_untyped_ = first_untyped;
  for (const std::string& column : columns_) {
    append_quoted(column);
    line_ += ',';
  }
  line_ += columns_.emplace_back(kExportColumn);
  end_line();
}

void ExportWriter::write(const Json& row) {
  if (columns_.empty()) line_ = to_text(row);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (i > 0) line_ += ',';
    if (const auto found = row.find(columns_[i]); found != row.end()) append_cell(*found, i >= first_untyped_);
  }
  end_line();
}

void ExportWriter::write_event(std::string_view row) {
  if (columns_.empty()) {
    line_ = row;
    end_line();
  } else if (split_plain(row, columns_, values_)) {
    write_values();
  } else {
    write(Json::parse(row));
  }
}

void ExportWriter::write_values() {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    if (i > 0) line_ += ',';
    const std::string_view value = values_[i];
    if (value.starts_with('"')) {
      append_string(value.substr(1, value.size() - 2), false);
    } else if (double number = 0; std::from_chars(value.begin(), value.end(), number).ec == std::errc()) {
      fmt::format_to(std::back_inserter(line_), "{}", number);
    }
  }
  end_line();
}

void ExportWriter::finish() {
  if (std::fflush(file_) != 0 || (path_ && fsync(fileno(file_)) != 0)) fail();
  path_.reset();
}

std::string ExportWriter::key_for(const std::string& attribute, std::string_view id_key) {
  return attribute == id_key || attribute == kExportColumn || needs_escape(attribute) ? escape(attribute) : attribute;
}

void ExportWriter::append_cell(const Json& value, bool is_untyped) {
  if (value.is_string()) {
    append_string(value.get_ref<const std::string&>(), is_untyped);
  } else if (value.is_number() && !is_untyped) {
    fmt::format_to(std::back_inserter(line_), "{}", value.get<double>());
  } else {
    append_quoted(to_text(value));
  }
}

void ExportWriter::append_string(std::string_view text, bool is_untyped) {
  needs_escape(text) || (is_untyped && looks_like_value(text)) ? append_quoted(escape(text)) : append_quoted(text);
}

// A spreadsheet may split at semicolons or tabs too.
void ExportWriter::append_quoted(std::string_view text) {
  // A search for each mark, since find_first_of makes one for each character of the text.
  const auto holds = [&](char mark) { return text.find(mark) != std::string_view::npos; };
  if (std::ranges::none_of(std::string_view(",;\t\"\n"), holds)) {
    line_ += text;
    return;
  }
  line_ += '"';
  for (const char c : text) line_.append(c == '"' ? 2 : 1, c);
  line_ += '"';
}

void ExportWriter::end_line() {
  if (is_terminal_) line_ = printable(line_);
  line_ += '\n';
  if (std::fwrite(line_.data(), 1, line_.size(), file_) != line_.size()) fail();
  line_.clear();
}

void ExportWriter::fail() const {
  throw DataError(fmt::format("{}: {}", path_.value_or("standard output"), std::strerror(errno)));
}

}  // namespace recsys::cli
