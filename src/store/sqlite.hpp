#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "base/clock.hpp"
#include "base/function_ref.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace recsys::store {

/// A SQLite connection whose failures are Errors that name the file. One thread uses it at a time. A child of fork must
/// neither use nor destroy one that it inherits, but may open its own on the same file.
class Connection {
 public:
  /// A string is bound as a blob.
  using Parameters = std::initializer_list<std::variant<int64_t, double, std::string_view>>;

  /// Valid during the callback that receives it.
  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    int64_t integer(int column) const;
    std::string_view bytes(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  /// `address` is what SQLite opens: a file that exists, its URI, or ":memory:". `path` names it in errors. A
  /// write-protected file opens for reading.
  Connection(std::string path, const std::string& address);
  explicit Connection(const std::string& path) : Connection(path, path) {}

  /// Runs any number of statements.
  void script(const std::string& sql);

  /// These run one statement, which is prepared once. `sql` is a literal.
  void each_row(const char* sql, Parameters parameters, FunctionRef<void(Row)> visit);
  void execute(const char* sql, Parameters parameters = {});
  /// The first column of the last row; 0 if there is none.
  int64_t integer(const char* sql, Parameters parameters = {});

  int64_t last_rowid() const;
  void begin(bool to_write);
  void rollback() noexcept;
  /// Neither can fail. The second holds from the next transaction on.
  void set_busy_timeout(double seconds) { patience_->seconds = seconds; }
  void set_survives_power_loss(bool survives) { wants_sync_ = survives; }
  /// Off at first, so that merely looking at a file never rewrites it.
  void checkpoint_on_close();

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  struct Patience {
    double seconds = 0;
    Stopwatch waited;
  };

  void finish_rollback();
  void check(int code) const;

  std::string path_;
  std::unique_ptr<Patience> patience_ = std::make_unique<Patience>();  ///< SQLite keeps its address.
  bool wants_sync_ = true;
  std::optional<bool> has_sync_;
  bool owes_rollback_ = false;
  std::unique_ptr<sqlite3, Close> connection_;
  std::map<const char*, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

/// Rolls back unless it is committed.
class Transaction {
 public:
  enum Mode { kRead, kWrite };

  Transaction(Connection& connection, Mode mode) : connection_(connection), mode_(mode) { begin(); }
  Transaction(const Transaction&) = delete;
  ~Transaction() { connection_.rollback(); }

  void commit() { connection_.execute("COMMIT"); }

  /// Rolls back, runs `work` with no lock held, and begins again.
  void restart_after(FunctionRef<void()> work) {
    connection_.rollback();
    work();
    begin();
  }

 private:
  void begin() { connection_.begin(mode_ == kWrite); }

  Connection& connection_;
  Mode mode_;
};

}  // namespace recsys::store
