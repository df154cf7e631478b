#include <cstdlib>
#include <new>

#include "api/barrier.hpp"
#include "engine/writer.hpp"

struct recsys_error {
  recsys_status status;
  std::string message;
  std::string key;
  int64_t row = -1;
  bool is_shared = false;
};

namespace recsys::api {
namespace {

/// Stands in when there is no memory for an error. Its strings fit their own buffers, so it owns no memory either.
recsys_error* stand_in(recsys_status status) {
  static recsys_error before_commit{RECSYS_OUT_OF_MEMORY, "out of memory", "", -1, true};
  static recsys_error after_commit{RECSYS_NOT_APPLIED, "out of memory", "", -1, true};
  return status == RECSYS_NOT_APPLIED ? &after_commit : &before_commit;
}

recsys_status report(recsys_error** error, recsys_status status, const char* message, const char* key, int64_t row) {
  if (error == nullptr) return status;
  try {
    *error = new recsys_error{status, message, key, row};
  } catch (const std::bad_alloc&) {
    *error = stand_in(status);
  }
  return (*error)->status;
}

}  // namespace

recsys_status report_failure(recsys_error** error) noexcept {
  try {
    throw;
  } catch (const Error& known) {
    return report(error, known.status, known.what(), known.key.c_str(), known.row);
  } catch (const engine::NoMemoryAfterCommit&) {
    return report(error, RECSYS_NOT_APPLIED, "the write is stored, but memory then ran out", "", -1);
  } catch (const std::bad_alloc&) {
    return report(error, RECSYS_OUT_OF_MEMORY, "out of memory", "", -1);
  } catch (const std::exception& other) {
    return report(error, RECSYS_INTERNAL, other.what(), "", -1);
  } catch (...) {
    return report(error, RECSYS_INTERNAL, "a callback threw an exception", "", -1);
  }
}

}  // namespace recsys::api

recsys_status recsys_error_status(const recsys_error* error) { return error != nullptr ? error->status : RECSYS_OK; }

const char* recsys_error_message(const recsys_error* error) { return error != nullptr ? error->message.c_str() : ""; }

const char* recsys_error_key(const recsys_error* error) { return error != nullptr ? error->key.c_str() : ""; }

int64_t recsys_error_row(const recsys_error* error) { return error != nullptr ? error->row : -1; }

void recsys_error_free(recsys_error* error) {
  if (error != nullptr && !error->is_shared) delete error;
}
