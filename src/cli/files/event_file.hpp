#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "cli/engine.hpp"
#include "cli/files/data_file.hpp"
#include "cli/files/id_column.hpp"
#include "cli/files/nulls.hpp"
#include "cli/files/number_column.hpp"
#include "cli/files/time_column.hpp"
#include "cli/string_arena.hpp"
#include "recsys_c.h"

namespace recsys::cli {

// A file of events. It is read twice: once to learn from every row how each column is written, and once to convert.
// Memory does not grow with the file, unless it has to be sorted for --order-by.
class EventFile {
 public:
  // The events are valid during the call.
  using Sink = std::function<void(std::span<const recsys_event>)>;

  // Makes the first pass.
  EventFile(const std::string& path, FileOptions options, OnProgress on_progress);

  const Reading& reading() const { return reading_; }
  const std::string& digest() const { return file_.digest(); }

  // Makes the second. Where `sink` throws a LibraryError about one event, the error is restated for its line and
  // column.
  void read(const Sink& sink);

 private:
  struct TextColumn {
    void observe(const Cell&, std::uint64_t) {}
    static std::string settle() { return "text"; }
  };

  // A column in the role of a field, or with no field, of --order-by.
  struct Binding {
    std::optional<Field> field;
    std::size_t column;
    Nulls nulls;
    std::variant<TextColumn, IdColumn, NumberColumn, TimeColumn> format;
    std::uint64_t filled = 0;  // cells that are not null
  };

  struct Origin {
    std::uint64_t line;
    double order = 0;
  };

  void survey();
  void bind_candidates(std::size_t column);
  void keep_best_bindings();
  void settle();
  const Binding* binding_of(std::optional<Field> field) const;

  // The one of --drop-type that the row has, or null.
  const std::string* dropped_type(const Row& row) const;
  void append(const Row& row);
  void convert(Binding& binding, const Cell& cell, recsys_event& event, Origin& origin);
  void sort_events();
  void flush(const Sink& sink);
  DataError restate(const LibraryError& error, std::uint64_t line) const;

  FileOptions options_;
  ColumnNames names_;
  DataFile file_;
  std::vector<Binding> bindings_;
  std::map<std::string, std::uint64_t> dropped_;  // rows by type, in the first pass
  Reading reading_;

  // Converted, and not yet given to the sink.
  std::vector<recsys_event> events_;
  std::vector<Origin> origins_;
  StringArena strings_;
};

}  // namespace recsys::cli
