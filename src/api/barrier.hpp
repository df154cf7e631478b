#pragma once

#include <cxxabi.h>
#include <recsys_c.h>

#include "base/error.hpp"

namespace recsys::api {

/// Turns the exception being handled into a status and, where one is wanted, an error.
recsys_status report_failure(recsys_error** error) noexcept;

/// The one exception barrier: every fallible function of the ABI runs its body in this.
template <class Body>
recsys_status guarded(recsys_error** error, Body body) {
  if (error != nullptr) *error = nullptr;
  try {
    body();
    return RECSYS_OK;
  } catch (const abi::__forced_unwind&) {
    throw;  // A callback is ending its thread. Stopping that would abort the process.
  } catch (...) {
    return report_failure(error);
  }
}

/// What a pointer argument points to.
template <class T>
T& required(T* pointer, std::string_view name) {
  if (pointer == nullptr) fail(RECSYS_INVALID_ARGUMENT, name, "{} is NULL", name);
  return *pointer;
}

/// Clears an output argument, which may be null, and passes it on.
template <class T>
T* cleared(T* output) {
  if (output != nullptr) *output = {};
  return output;
}

}  // namespace recsys::api
