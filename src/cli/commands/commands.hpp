#pragma once

#include <array>
#include <memory>

#include "cli/arguments.hpp"

namespace recsys::cli {

std::unique_ptr<Command> import_command();
std::unique_ptr<Command> train_command();
std::unique_ptr<Command> rollback_command();
std::unique_ptr<Command> drop_model_command();
std::unique_ptr<Command> evaluate_command();
std::unique_ptr<Command> recommend_command();
std::unique_ptr<Command> query_command();
std::unique_ptr<Command> curve_command();
std::unique_ptr<Command> info_command();
std::unique_ptr<Command> config_command();
std::unique_ptr<Command> export_command();
std::unique_ptr<Command> forget_command();
std::unique_ptr<Command> merge_users_command();
std::unique_ptr<Command> remove_items_command();
std::unique_ptr<Command> backup_command();
std::unique_ptr<Command> export_model_command();
std::unique_ptr<Command> import_model_command();

// In the order of --help.
inline auto all_commands() {
  return std::array{import_command(),      train_command(),        evaluate_command(), recommend_command(),
                    query_command(),       curve_command(),        info_command(),     config_command(),
                    rollback_command(),    drop_model_command(),   export_command(),   forget_command(),
                    merge_users_command(), remove_items_command(), backup_command(),   export_model_command(),
                    import_model_command()};
}

// Arguments that commands share.

inline Argument database_argument(std::string& path) { return {"DB", "", &path, "The database file"}; }

inline Argument json_argument(bool& json) { return {"--json", "", &json, "Print JSON instead of a table"}; }

inline Argument threads_argument(std::optional<std::uint64_t>& threads) {
  return {"--threads", "N", &threads, "How many threads to use (default: one per core)"};
}

}  // namespace recsys::cli
