#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace recsys::cli {

// One argument of a command. A name that starts with a dash is a flag; any other is taken by its place.
struct Argument {
  // A bool is a switch, and a list takes a value each time that its flag is given.
  using Target = std::variant<bool*, std::string*, std::vector<std::string>*, std::optional<std::string>*,
                              std::optional<std::uint64_t>*, std::optional<double>*>;

  std::string names;  // "-n,--count"
  std::string value_name;
  Target target;
  std::string help;
  bool optional = false;  // for an argument by place; flags always are
};

// What `recsys NAME --help` shows, and where the parsed values go.
struct Usage {
  std::string name;
  std::string summary;
  std::vector<Argument> arguments;
  std::vector<std::string> examples;
};

// A new command is a file in commands/ with one of these, and a line in commands.hpp.
class Command {
 public:
  virtual ~Command() = default;
  virtual Usage usage() = 0;
  // Called once the arguments are in their targets. Fails by throwing.
  virtual void run() = 0;
};

// Returns the command to run, or null after printing help or the version. Throws UsageError.
Command* parse_arguments(int argc, const char* const* argv, std::span<const std::unique_ptr<Command>> commands);

}  // namespace recsys::cli
