// The only file that includes CLI11, which is slow to compile.
#include "cli/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>

#include "cli/errors.hpp"
#include "conventions/text.hpp"
#include "recsys_c.h"

namespace recsys::cli {
namespace {

constexpr const char* kFirstSteps = R"(Examples:
  recsys import shop.db orders.csv
  recsys train shop.db
  recsys recommend shop.db --user ada

"recsys COMMAND --help" describes a command. The exit code is 0, 1 for bad data, or 2 for bad usage.)";

CLI::Option* add(CLI::App& app, const Argument& argument, bool& target) {
  return app.add_flag(argument.names, target, argument.help);
}

CLI::Option* add(CLI::App& app, const Argument& argument, std::vector<std::string>& target) {
  return app.add_option(argument.names, target, argument.help)->allow_extra_args(!argument.names.starts_with('-'));
}

// CLI11 would wrap -1 around, and read 010 as eight.
template <class Number>
  requires std::is_arithmetic_v<Number>
CLI::Option* add(CLI::App& app, const Argument& argument, std::optional<Number>& target) {
  const auto parse = [&target, names = argument.names](const std::string& text) {
    const char* end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, target.emplace());
    if (result.ec == std::errc() && result.ptr == end && std::isfinite(*target)) return;
    throw UsageError(fmt::format("{} takes a {}, not {}", names,
                                 std::is_integral_v<Number> ? "whole number that is not negative" : "number",
                                 cite(text)));
  };
  return app.add_option_function<std::string>(argument.names, parse, argument.help);
}

CLI::Option* add(CLI::App& app, const Argument& argument, auto& text) {
  return app.add_option_function<std::string>(
      argument.names, [&text](const std::string& value) { text = value; }, argument.help);
}

// Shows an argument by its name and its value's name alone.
struct PlainHelp : CLI::Formatter {
  PlainHelp() { column_width(30); }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_positional() ? "" : " " + option->get_type_name();
  }
};

CLI::App* add_command(CLI::App& app, const Usage& usage) {
  CLI::App* command = app.add_subcommand(usage.name, usage.summary);
  command->footer(fmt::format("Examples:\n  recsys {}", fmt::join(usage.examples, "\n  recsys ")));
  for (const Argument& argument : usage.arguments) {
    CLI::Option* option = std::visit([&](auto* target) { return add(*command, argument, *target); }, argument.target);
    option->type_name(argument.value_name);
    option->required(option->get_positional() && !argument.optional);
  }
  return command;
}

}  // namespace

Command* parse_arguments(int argc, const char* const* argv, std::span<const std::unique_ptr<Command>> commands) {
  CLI::App app("An embedded recommender: events in, recommendations out, all in one file.", "recsys");
  app.formatter(std::make_shared<PlainHelp>());
  app.set_version_flag("--version", recsys_version());
  app.require_subcommand(0, 1);
  app.footer(kFirstSteps);
  std::vector<CLI::App*> parsers;
  std::vector<std::string> names;
  for (const auto& command : commands) {
    parsers.push_back(add_command(app, command->usage()));
    names.push_back(parsers.back()->get_name());
  }
  if (argc > 1 && argv[1][0] != '-' && std::ranges::count(names, argv[1]) == 0) {
    throw UsageError(
        fmt::format("{} is not a command; --help describes these: {}", cite(argv[1]), fmt::join(names, ", ")));
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see --help", error.what()));
  }
  for (std::size_t i = 0; i < commands.size(); ++i) {
    if (parsers[i]->parsed()) return commands[i].get();
  }
  std::cerr << app.help();
  throw UsageError("name a command");
}

}  // namespace recsys::cli
