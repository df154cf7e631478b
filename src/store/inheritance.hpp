#pragma once

struct sqlite3;

/// Lets a child of fork open a file that its parent has open.
///
/// SQLite keeps one record for each file in a process, of the locks that the process holds. A child inherits the record
/// but not the locks, so its own connections would take none, and the last other process to close would delete the WAL
/// under them. So the child lets go of every inherited connection's files, in a way that writes nothing.
namespace recsys::store {

/// Call before the first connection opens.
void watch_for_heirs();

/// Each is called under the same ForkDelay as the opening, or the closing.
void enrol(sqlite3* connection);
void strike_off(sqlite3* connection);

}  // namespace recsys::store
