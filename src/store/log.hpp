#pragma once

#include <optional>
#include <string>

#include "store/file.hpp"
#include "store/record.hpp"

namespace recsys::store {

using BundleId = int64_t;

/// The file: an ordered log of changes. What is too large for one short transaction, an import or a model, is staged as
/// a bundle of parts, and takes effect when a record of the log names it. Every call needs an open transaction.
class Log {
 public:
  Log(const std::optional<std::string>& path, const Access& access) : connection_(open_file(path, access)) {}

  /// These need none.
  Transaction begin(Transaction::Mode mode) { return {connection_, mode}; }
  void set_busy_timeout(double seconds) { connection_.set_busy_timeout(seconds); }
  void set_survives_power_loss(bool survives) { connection_.set_survives_power_loss(survives); }

  /// Positions count from 1, with no gaps.
  void append(RecordView record);
  int64_t last_position() { return connection_.integer("SELECT max(position) FROM log"); }
  void read_after(int64_t position, FunctionRef<void(int64_t, RecordView)> visit);

  /// Also drops the bundles that crashed processes left behind.
  BundleId begin_bundle();
  void add_part(BundleId bundle, RecordView part);
  /// Ends the staging. `key`, unless it is empty, is one that no bundle has.
  void seal_bundle(BundleId bundle, std::string_view key);
  bool has_bundle(std::string_view key);
  bool is_staged(BundleId bundle);
  void read_parts(BundleId bundle, FunctionRef<void(RecordView)> visit);
  void drop_bundle(BundleId bundle);

 private:
  void touch(BundleId bundle);

  Connection connection_;
};

}  // namespace recsys::store
