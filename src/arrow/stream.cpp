#include "arrow/stream.hpp"

#include <utf8.h>

#include <cerrno>
#include <cstring>
#include <iterator>
#include <system_error>

#include "arrow/malformed.hpp"

namespace recsys::arrow {
namespace {

template <class Struct>
void release(Struct& owned) {
  if (owned.release != nullptr) owned.release(&owned);
  owned.release = nullptr;
}

}  // namespace

Stream::~Stream() {
  release(batch_);
  release(schema_);
  if (stream_ != nullptr) release(*stream_);
}

const ArrowSchema& Stream::schema() {
  if (stream_ == nullptr) fail(RECSYS_INVALID_ARGUMENT, "stream", "stream is NULL");
  if (stream_->release == nullptr) {
    fail(RECSYS_INVALID_ARGUMENT, "stream", "the Arrow stream was released; a stream can be read only once");
  }
  if (stream_->get_schema == nullptr || stream_->get_next == nullptr || stream_->get_last_error == nullptr) {
    malformed("one of its callbacks is NULL");
  }
  ArrowSchema schema{};
  if (const int code = stream_->get_schema(stream_, &schema); code != 0) report_failure(code);
  return schema_ = schema;
}

const ArrowArray* Stream::next() {
  release(batch_);
  ArrowArray batch{};
  if (const int code = stream_->get_next(stream_, &batch); code != 0) report_failure(code);
  batch_ = batch;
  return batch_.release != nullptr ? &batch_ : nullptr;
}

void Stream::report_failure(int code) {
  constexpr size_t kLongestCause = 2000;
  const char* const told = stream_->get_last_error(stream_);
  std::string given = told != nullptr ? std::string(told, strnlen(told, kLongestCause)) : "";
  if (given.empty()) given = std::generic_category().message(code);
  std::string cause;
  utf8::replace_invalid(given.begin(), given.end(), std::back_inserter(cause));
  const recsys_status status = code == ENOMEM ? RECSYS_OUT_OF_MEMORY : code == EINVAL ? RECSYS_INVALID_DATA : RECSYS_IO;
  fail(status, "stream", "the source of the table failed: {}", cause);
}

}  // namespace recsys::arrow
