#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "cli/arguments.hpp"
#include "cli/commands/commands.hpp"
#include "cli/engine.hpp"
#include "cli/errors.hpp"
#include "cli/terminal/printable.hpp"

namespace recsys::cli {
namespace {

constexpr int kBadData = 1;
constexpr int kBadUsage = 2;
constexpr int kInterrupted = 130;  // as a shell reports a process that Ctrl-C ended

int fail(const std::exception& error, int exit_code) {
  std::fflush(stdout);
  std::fputs(fmt::format("recsys: {}\n", printable(error.what())).c_str(), stderr);
  return exit_code;
}

int run(int argc, const char* const* argv) {
  try {
    const auto commands = all_commands();
    if (Command* command = parse_arguments(argc, argv, commands)) command->run();
    if (std::fflush(stdout) != 0) throw DataError(fmt::format("standard output: {}", std::strerror(errno)));
    return 0;
  } catch (const UsageError& error) {
    return fail(error, kBadUsage);
  } catch (const Interrupted& error) {
    return fail(error, kInterrupted);
  } catch (const LibraryError& error) {
    if (error.status == RECSYS_CANCELLED) return fail(Interrupted(), kInterrupted);
    return fail(error, error.status == RECSYS_INVALID_ARGUMENT ? kBadUsage : kBadData);
  } catch (const std::exception& error) {
    return fail(error, kBadData);
  }
}

}  // namespace
}  // namespace recsys::cli

int main(int argc, char** argv) { return recsys::cli::run(argc, argv); }
