#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "arrow/abi.hpp"
#include "support/engine.hpp"

namespace recsys::test {

/// An Arrow type together with an array of it, as plain data that a test may damage.
struct Column {
  std::string name, format;
  std::vector<Column> children;
  std::vector<Column> dictionary;  ///< None or one.
  int64_t length = 0;
  int64_t null_count = 0;
  int64_t offset = 0;
  std::vector<std::optional<std::string>> buffers;
};

/// The bytes of one value, offset or view of a format; 0 if it has none.
int width_of(std::string_view format);

/// `type` with these cells: objects for structs and maps, arrays for lists, and integers for times, decimals and the
/// bits of a float16. Each level is a slice that starts after `slack` other cells.
Column filled(Column type, const Json& cells, int64_t slack = 0);

/// A host's stream of `batches`, which has the type of the first. Each buffer is an allocation of its exact size that
/// lives until its batch is released, so a sanitizer sees any stray read.
struct Producer {
  /// Calls recsys_import_arrow. Whether or not that fails, it must release each struct exactly once.
  Json import(const Engine& engine, const Json& options = Json::object(), const Engine::Progress& progress = nullptr);

  std::vector<Column> batches;
  /// Each may change a struct before it is handed over. The latter two may return an errno in its place.
  std::function<void(ArrowArrayStream&)> on_stream;
  std::function<int(ArrowSchema&)> on_schema;
  std::function<int(ArrowArray&)> on_batch;
  const char* last_error = nullptr;
  size_t batches_read = 0;
};

}  // namespace recsys::test
