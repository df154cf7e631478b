#pragma once

#include <vector>

#include "cli/arguments.hpp"
#include "cli/files/file_options.hpp"

namespace recsys::cli {

// The flags that say how to read a file of events.
inline std::vector<Argument> event_file_arguments(FileOptions& options) {
  return {
      {"--columns", "MAP", &options.columns,
       "By name (user=CustomerID,item=SKU) or, with no header, by place (user,item,-)"},
      {"--type", "TYPE", &options.type, "The type of events that name none (default: view, or rate with a rating)"},
      {"--negative-type", "TYPE", &options.negative_type, "The type of events with a negative value, such as return"},
      {"--drop-type", "TYPE", &options.dropped_types, "Leave out the rows of this type, such as login; repeatable"},
      {"--order-by", "COLUMN", &options.order_by, "Numbers that order the events of equal time"},
      {"--null", "WORD", &options.nulls, "A word for a missing value; repeatable (default: NA as a user)"},
      {"--date-format", "FORMAT", &options.date_format,
       "dmy, mdy, seconds, milliseconds, spreadsheet, or a pattern: %d.%m.%y"},
      {"--decimal", "MARK", &options.decimal, "point or comma, where the numbers do not tell"},
      {"--encoding", "NAME", &options.encoding, "Such as windows-1252 (default: UTF-8, or UTF-16 by its mark)"},
      {"--delimiter", "TEXT", &options.delimiter,
       "comma, semicolon, tab, space or any other text, where the file does not tell"},
      {"--skip", "N", &options.skip, "Leave out the first N lines"},
      {"--no-quotes", "", &options.no_quotes, "Take quotes as ordinary characters"},
      {"--exact-ids", "", &options.exact_ids, "Take ids as written, even 17850.0, NA or NULL"},
  };
}

}  // namespace recsys::cli
