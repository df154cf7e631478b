#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/engine.hpp"
#include "cli/errors.hpp"
#include "cli/queries.hpp"

namespace recsys::cli {
namespace {

constexpr std::size_t kBytesInWrite = 1 << 16;

// Answers a stream of queries in batches. At a bad query it stops, having answered all those before it.
class Answerer {
 public:
  Answerer(const Engine& engine, std::string input_name) : engine_(engine), input_name_(std::move(input_name)) {}

  void answer_all(std::istream& input) {
    std::uint64_t line_number = 0;
    for (std::string line; std::getline(input, line);) {
      ++line_number;
      if (line.find_first_not_of(" \t\r") != std::string::npos) add(line, line_number);
      // A program at the other end of a pipe may be waiting for these answers before it asks again.
      if (pending_.is_full() || input.rdbuf()->in_avail() <= 0) flush();
    }
    if (input.bad()) throw DataError(fmt::format("{}: {}", input_name_, std::strerror(errno)));
    flush();
  }

 private:
  void add(const std::string& line, std::uint64_t line_number) {
    try {
      const Json query = parse_json(line);
      if (!pending_.accepts(query)) flush();
      pending_.add(query);
      lines_.push_back(line_number);
    } catch (const UsageError& error) {
      stop_at(line_number, error.what());
    }
  }

  void flush() {
    if (pending_.size() == 0) return;
    try {
      pending_.ask(engine_);
    } catch (const LibraryError& error) {
      if (error.row < 0) throw;
      pending_.truncate(error.row);
      stop_at(lines_.at(error.row), error.what());
    }
    for (std::size_t i = 0; i < pending_.size(); ++i) {
      pending_.append_answer(answers_, i);
      if (answers_.size() >= kBytesInWrite || i + 1 == pending_.size()) write_answers();
    }
    pending_.clear();
    lines_.clear();
  }

  void write_answers() {
    if (std::fwrite(answers_.data(), 1, answers_.size(), stdout) != answers_.size() || std::fflush(stdout) != 0) {
      throw DataError(fmt::format("standard output: {}", std::strerror(errno)));
    }
    answers_.clear();
  }

  [[noreturn]] void stop_at(std::uint64_t line_number, std::string_view cause) {
    flush();
    throw DataError(fmt::format("{}, line {}: {}", input_name_, line_number, cause));
  }

  const Engine& engine_;
  std::string input_name_;
  Queries pending_;
  std::vector<std::uint64_t> lines_;  // of each pending query
  std::string answers_;
};

class Query : public Command {
 public:
  Usage usage() override {
    return {"query",
            "Answer many queries: a JSON object a line in, an answer a line out.",
            {database_argument(database_),
             {"FILE", "", &path_, R"(Lines such as {"user": "ada", "count": 5, "seen": "allow"}; - is standard input)"},
             threads_argument(threads_),
             {"--json", "", &json_, "Changes nothing: the answers are always JSON"}},
            {"query shop.db queries.jsonl > answers.jsonl", R"(query shop.db - <<< '{"similar_to": ["teapot"]}')"}};
  }

  void run() override {
    std::ios::sync_with_stdio(false);  // Gives std::cin a buffer, and with it a way to tell whether more is waiting.
    const bool piped = path_ == "-";
    std::ifstream file;
    if (!piped) file.open(path_);
    if (!file) throw DataError(fmt::format("{}: {}", path_, std::strerror(errno)));
    const Engine engine = Engine::for_reading(database_, threads_.value_or(0));
    Answerer(engine, piped ? "standard input" : path_).answer_all(piped ? std::cin : file);
  }

 private:
  std::string database_;
  std::string path_;
  std::optional<std::uint64_t> threads_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> query_command() { return std::make_unique<Query>(); }

}  // namespace recsys::cli
