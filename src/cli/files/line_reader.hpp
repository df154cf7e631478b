#pragma once

#include <iconv.h>
#include <xxhash.h>
#include <zlib.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "cli/files/source.hpp"

namespace recsys::cli {

// One pass over a text file, plain or gzipped, as lines of valid UTF-8 with no NUL, byte order mark or line end.
class LineReader {
 public:
  // Bounds the memory that a file without line ends can take.
  static constexpr std::size_t kMaxLineBytes = 64 << 20;

  // `encoding` is a name that iconv knows, or empty for UTF-8 or, after its byte order mark, UTF-16.
  LineReader(const Source& source, const std::string& encoding);

  // `line` is valid until the next call.
  bool next(std::string_view& line) {
    if (next_ == checked_ && !refill()) return false;
    const std::string_view rest(text_.data() + next_, checked_ - next_);
    line = rest.substr(0, rest.find('\n'));
    next_ += line.size() + 1;
    ++line_number_;
    return true;
  }

  // Of the line last returned, from 1.
  std::uint64_t line_number() const { return line_number_; }
  double fraction_read() const;
  // A hash of the decompressed bytes read so far.
  std::string digest() const;

 private:
  void decode_as(const std::string& encoding);
  bool refill();
  bool read_block();
  void recognise_start();
  void append_decoded();
  void unify_line_ends(std::size_t from);
  void check_text() const;
  DataError not_text(std::size_t position) const;

  const Source& source_;
  std::string encoding_;
  Handle<gzFile_s, gzclose> file_;
  Handle<void, iconv_close> decoder_;
  Handle<XXH3_state_t, XXH3_freeState> hash_;
  std::string bytes_;  // read, but not yet decoded
  std::string text_;   // whole, checked lines in [next_, checked_), and then the start of another
  std::size_t next_ = 0;
  std::size_t checked_ = 0;
  bool after_carriage_return_ = false;
  std::uint64_t line_number_ = 0;
};

}  // namespace recsys::cli
