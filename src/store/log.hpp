#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/file.hpp"
#include "store/record.hpp"

namespace recsys::store {

using BundleId = int64_t;

/// Where a record lies: in the log, or among the parts.
struct Address {
  int64_t position : 63;
  bool is_part : 1;
};

/// The file: an ordered log of changes. What is too large for one short transaction, an import or a model, is staged as
/// a bundle of parts, and takes effect when a record of the log names it. Every call needs an open transaction.
class Log {
 public:
  Log(const std::optional<std::string>& path, const Access& access);

  /// These need none.
  Transaction begin(Transaction::Mode mode) { return {connection_, mode}; }
  void set_busy_timeout(double seconds) { connection_.set_busy_timeout(seconds); }
  void set_survives_power_loss(bool survives) { connection_.set_survives_power_loss(survives); }
  /// Moves the WAL into the file and cuts it to nothing. False if other engines were in the way.
  bool empty_wal() { return connection_.integer("PRAGMA wal_checkpoint(TRUNCATE)") == 0; }
  /// Into a new file. A log in a file does so through a connection of its own, beside any other call.
  void back_up(const std::string& path);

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
  void read_parts(BundleId bundle, Kind kind, FunctionRef<void(Address, RecordView)> visit);
  void drop_bundle(BundleId bundle);
  std::vector<BundleId> staged_bundles();

  struct Part {
    Address address;
    size_t size;  ///< Of its names and numbers.
  };
  /// In order, without reading them.
  std::vector<Part> parts_of(BundleId bundle, Kind kind);

  Record read(Address address);
  /// Leaves none of the old names and text in the file, once the WAL is emptied. A record of the log may not grow, and
  /// reads back with zeros after each of its three blobs.
  void rewrite(Address address, Record record);

 private:
  void touch(BundleId bundle);

  Connection connection_;
  std::optional<std::string> path_;  ///< Absolute.
};

}  // namespace recsys::store
