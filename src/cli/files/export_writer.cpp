#include "cli/files/export_writer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>

#include "cli/errors.hpp"
#include "cli/files/export_cells.hpp"
#include "cli/terminal/printable.hpp"

namespace recsys::cli {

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
  events_.emplace(columns_);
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
  } else {
    events_->parse(row, cells_);
    for (const Cell& cell : cells_) {
      if (&cell != cells_.data()) line_ += ',';
      append_event_cell(cell);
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

void ExportWriter::append_event_cell(const Cell& cell) {
  if (cell.kind == Cell::Kind::kString) {
    append_string(cell.text, false);
  } else {
    append_quoted(cell.text.substr(0, cell.text.size() - (cell.text.ends_with(".0") ? 2 : 0)));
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
