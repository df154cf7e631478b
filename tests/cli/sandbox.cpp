#include "sandbox.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "cli/engine.hpp"

namespace recsys::cli {
namespace {

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  return content.str();
}

}  // namespace

Value Outcome::json() const {
  REQUIRE_MESSAGE(exit_code == 0, err);
  return Value::parse(out);
}

void check_says(const Outcome& outcome, int exit_code, const Words& parts) {
  const std::string& said = exit_code == 0 ? outcome.out : outcome.err;
  INFO(outcome.out, outcome.err);
  CHECK(outcome.exit_code == exit_code);
  for (const std::string& part : parts) CHECK_MESSAGE(said.find(part) != std::string::npos, part);
}

Sandbox::Sandbox() {
  std::string pattern = std::filesystem::temp_directory_path() / "recsys-cli-XXXXXX";
  REQUIRE(mkdtemp(pattern.data()) != nullptr);
  folder_ = pattern;
  std::filesystem::create_directory(path(""));
}

Sandbox::~Sandbox() { std::filesystem::remove_all(folder_); }

Words Sandbox::files() const {
  Words names;
  for (const auto& entry : std::filesystem::directory_iterator(path(""))) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

void Sandbox::write(const std::string& name, std::string_view content) const { std::ofstream(path(name)) << content; }

void Sandbox::write_gzipped(const std::string& name, std::string_view content) const {
  const Handle<gzFile_s, gzclose> file(gzopen(path(name).c_str(), "wb"));
  REQUIRE(gzfwrite(content.data(), 1, content.size(), file.get()) == content.size());
}

pid_t Sandbox::start(const Words& arguments, std::string_view input) const {
  write("../in", input);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const Handle<posix_spawn_file_actions_t, posix_spawn_file_actions_destroy> owner(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, path("").c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "../in", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "../out", O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "../err", O_WRONLY | O_CREAT | O_TRUNC, 0600);

  Words words = arguments;
  words.insert(words.begin(), RECSYS_PROGRAM);
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  pid_t process = 0;
  REQUIRE(posix_spawn(&process, RECSYS_PROGRAM, &actions, nullptr, argv.data(), environ) == 0);
  return process;
}

Outcome Sandbox::finish(pid_t process) const {
  int status = 0;
  REQUIRE(waitpid(process, &status, 0) == process);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(folder_ / "out"),
          read_file(folder_ / "err")};
}

Outcome Sandbox::import(std::string_view content, const Words& flags) const {
  write("data", content);
  Words arguments = {"import", "db", "data"};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return run(arguments);
}

Value Sandbox::stored(const std::string& what) const {
  return Value::parse(to_text(Engine::for_reading(path("db")).first_rows({{"what", what}}, 1'000'000)));
}

Value imported(std::string_view content, const Words& flags, const std::string& what) {
  const Sandbox sandbox;
  const Outcome outcome = sandbox.import(content, flags);
  REQUIRE_MESSAGE(outcome.exit_code == 0, outcome.err);
  return sandbox.stored(what);
}

void check_refused(std::string_view content, const Words& flags, const Words& parts) {
  const Sandbox sandbox;
  check_says(sandbox.import(content, flags), 1, parts);
  CHECK(sandbox.files() == Words{"data"});
}

Value column(const Value& rows, const std::string& key) {
  Value values = Value::array();
  for (const Value& row : rows) values.push_back(row.value(key, Value()));
  return values;
}

}  // namespace recsys::cli
