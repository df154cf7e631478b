#include "cli/files/line_reader.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <new>
#include <utility>

#include "conventions/text.hpp"

namespace recsys::cli {
namespace {

constexpr unsigned kBlockBytes = 1 << 17;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// What is often given in place of a text file, by its first bytes.
struct ForeignFormat {
  std::string_view signature;
  std::string_view advice;
};

constexpr auto kForeignFormats = std::to_array<ForeignFormat>({
    {"PK\x03\x04", "a spreadsheet or a zip archive; save the sheet as CSV, or unpack the archive"},
    {"\xD0\xCF\x11\xE0", "a spreadsheet or another Office file; save the sheet as CSV"},
    {"PAR1\x15", "Parquet; convert it to CSV, or load it as a table, as with import_arrow in Python"},
    {"SQLite format 3", "a database, where a file of rows is expected; the database is named first"},
    {"\x28\xB5\x2F\xFD", "compressed by zstd; pipe it in from zstdcat, and name - as the file"},
    {"\xFD\x37zXZ", "compressed by xz; pipe it in from xzcat, and name - as the file"},
    {"BZh91AY&SY", "compressed by bzip2; pipe it in from bzcat, and name - as the file"},
});

bool is_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const char c : text) bits |= c;  // No early exit, so that the loop is vectorised.
  return bits < 0x80;
}

}  // namespace

LineReader::LineReader(const Source& source, const std::string& encoding)
    : source_(source), file_(gzdopen(source.reopen(), "rb")), hash_(XXH3_createState()) {
  if (!file_ || !hash_) throw std::bad_alloc();
  gzbuffer(file_.get(), kBlockBytes / 2);
  XXH3_128bits_reset(hash_.get());
  if (!encoding.empty()) decode_as(encoding);
}

void LineReader::decode_as(const std::string& encoding) {
  encoding_ = encoding;
  iconv_t decoder = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(decoder) == -1) {
    throw UsageError(fmt::format("--encoding: {} is unknown; \"iconv --list\" shows the names", cite(encoding)));
  }
  decoder_.reset(decoder);
}

double LineReader::fraction_read() const {
  return static_cast<double>(gzoffset(file_.get())) / static_cast<double>(source_.size());
}

std::string LineReader::digest() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(hash_.get());
  return fmt::format("xxh128:{:016x}{:016x}", hash.high64, hash.low64);
}

bool LineReader::refill() {
  text_.erase(0, checked_);
  next_ = checked_ = 0;
  while (checked_ == 0) {
    const std::size_t start = text_.size();
    if (start > kMaxLineBytes) throw source_.error(line_number_ + 1, "the line is longer than 64 MiB");
    if (read_block()) {
      append_decoded();
      unify_line_ends(start);
    } else {
      if (!bytes_.empty()) throw not_text(text_.size());
      if (text_.empty()) return false;
      text_ += '\n';
    }
    const std::size_t last_end = std::string_view(text_).substr(start).rfind('\n');
    if (last_end != std::string_view::npos) checked_ = start + last_end + 1;
  }
  check_text();
  if (line_number_ == 0 && text_.starts_with(kByteOrderMark)) next_ = kByteOrderMark.size();
  return true;
}

bool LineReader::read_block() {
  const std::size_t start = bytes_.size();
  bytes_.resize(start + kBlockBytes);
  const int size = gzread(file_.get(), &bytes_[start], kBlockBytes);
  int status = Z_OK;
  const std::string_view cause = gzerror(file_.get(), &status);
  if (status == Z_BUF_ERROR) throw source_.error("the gzip data is truncated");
  if (size < 0)
    throw source_.error(fmt::format("cannot be read{}", cause.substr(std::min(cause.find(": "), cause.size()))));
  bytes_.resize(start + size);
  XXH3_128bits_update(hash_.get(), &bytes_[start], size);
  if (gztell(file_.get()) == size) recognise_start();
  return size > 0;
}

void LineReader::recognise_start() {
  for (const auto& [signature, advice] : kForeignFormats) {
    if (bytes_.starts_with(signature)) throw source_.error(fmt::format("this is {}", advice));
  }
  if (!decoder_ && (bytes_.starts_with("\xFF\xFE") || bytes_.starts_with("\xFE\xFF"))) decode_as("UTF-16");
}

void LineReader::append_decoded() {
  if (!decoder_) {
    text_ += bytes_;
    bytes_.clear();
    return;
  }
  char* in = bytes_.data();
  std::size_t in_left = bytes_.size();
  int failure = E2BIG;
  while (failure == E2BIG) {
    std::size_t out_left = kBlockBytes;
    text_.resize(text_.size() + out_left);
    char* out = &text_[text_.size() - out_left];
    failure = iconv(decoder_.get(), &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1) ? errno : 0;
    text_.resize(text_.size() - out_left);
  }
  if (failure == EILSEQ) throw not_text(text_.size());
  bytes_.erase(0, bytes_.size() - in_left);  // What is left is the start of a character.
}

void LineReader::unify_line_ends(std::size_t from) {
  if (!after_carriage_return_ && text_.find('\r', from) == std::string::npos) return;
  std::size_t size = from;
  for (const char c : std::string_view(text_).substr(from)) {
    const bool ended = std::exchange(after_carriage_return_, c == '\r');
    if (c != '\n' || !ended) text_[size++] = c == '\r' ? '\n' : c;
  }
  text_.resize(size);
}

void LineReader::check_text() const {
  const std::string_view lines(text_.data(), checked_);
  std::size_t fault = lines.find('\0');
  if (!is_ascii(lines))
    fault = std::min<std::size_t>(fault, utf8::find_invalid(lines.begin(), lines.end()) - lines.begin());
  if (fault < lines.size()) throw not_text(fault);
}

DataError LineReader::not_text(std::size_t position) const {
  const auto line = line_number_ + 1 + std::count(text_.data(), text_.data() + position, '\n');
  return source_.error(
      line, fmt::format("{} {} text; name the file's encoding with --encoding, such as windows-1252 or utf-16",
                        text_[position] == '\0' && position < text_.size() ? "a NUL byte is no part of" : "this is not",
                        encoding_.empty() ? "UTF-8" : encoding_));
}

}  // namespace recsys::cli
