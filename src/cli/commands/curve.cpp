#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/commands/commands.hpp"
#include "cli/engine.hpp"
#include "cli/errors.hpp"
#include "cli/queries.hpp"
#include "cli/terminal/table.hpp"

namespace recsys::cli {
namespace {

constexpr double kDay = 86400;
constexpr std::uint64_t kMostPoints = 10000;

struct Point {
  double time;
  double rating;
};

void print_chart(const std::vector<Point>& points) {
  constexpr double kLongestBar = 40;
  // A curve that is all but flat should look so.
  constexpr double kLeastRange = 0.1;
  const auto [lowest, highest] = std::ranges::minmax(points, {}, &Point::rating);
  const double range = std::max(highest.rating - lowest.rating, kLeastRange * std::abs(highest.rating));
  const bool shows_hours = points[1].time - points[0].time < kDay;
  Table table;
  table.add({"time", "rating"});
  for (const auto& [time, rating] : points) {
    const std::tm date = fmt::gmtime(static_cast<std::time_t>(std::floor(time)));
    const double share = range > 0 ? (rating - lowest.rating) / range : 0;
    table.add({shows_hours ? fmt::format("{:%F %T}", date) : fmt::format("{:%F}", date), fmt::format("{:.2f}", rating),
               std::string(1 + std::lround(share * (kLongestBar - 1)), '#')});
  }
  table.print();
}

class Curve : public Command {
 public:
  Usage usage() override {
    return {"curve",
            "Show an item's predicted rating over time, from a model such as rrn or time-svd++.",
            {database_argument(database_),
             {"ITEM", "", &item_, "The item"},
             {"--user", "ID", &user_, "Whose rating (default: a newcomer's)"},
             {"--from", "TIME", &from_, "Unix seconds or an ISO date (default: 450 days before --to)"},
             {"--to", "TIME", &to_, "The last time (default: 90 days after the newest event)"},
             {"-n,--points", "N", &points_, "How many times, evenly spaced (default: 16)"},
             {"--slot", "NAME", &slot_, "Which model answers"},
             json_argument(json_)},
            {"curve shop.db teapot", "curve shop.db teapot --user ada --from 2023-01-01 --to 2026-01-01 -n 37"}};
  }

  void run() override {
    const Engine engine = Engine::for_reading(database_, 1);
    const std::vector<double> times = times_in(engine);
    Json query{{"predict", item_}};
    if (user_) query["user"] = *user_;
    if (slot_) query["slot"] = *slot_;
    Queries queries;
    for (const double time : times) {
      query["time"] = time;
      queries.add(query);
    }
    queries.ask(engine);

    std::vector<Point> points(times.size());
    for (std::size_t i = 0; i < times.size(); ++i) points[i] = {times[i], item_at(queries.answer(i), 0).score};
    if (json_) {
      Json all;
      for (const auto& [time, rating] : points) all.push_back({{"time", time}, {"rating", rating}});
      fmt::print("{}\n", to_text(Json{{"points", all}}));
    } else {
      print_chart(points);
    }
    std::fflush(stdout);
    if (queries.answer(0).unknown_ids > 0) fmt::print(stderr, "recsys: an unknown id was taken for a new one\n");
  }

 private:
  std::vector<double> times_in(const Engine& engine) const {
    const std::uint64_t points = points_.value_or(16);
    if (points < 2 || points > kMostPoints) throw UsageError(fmt::format("--points must be from 2 to {}", kMostPoints));
    const Json newest = engine.describe()["newest_time"];
    if (!to_ && newest.is_null()) throw DataError("no event has a time");
    const double to = to_ ? unix_seconds("to", parse_typed_value(*to_)) : newest.get<double>() + 90 * kDay;
    const double from = from_ ? unix_seconds("from", parse_typed_value(*from_)) : to - 450 * kDay;
    if (from >= to) throw UsageError("--from must be earlier than --to");
    std::vector<double> times(points);
    for (std::uint64_t i = 0; i < points; ++i) times[i] = std::lerp(from, to, static_cast<double>(i) / (points - 1));
    return times;
  }

  std::string database_;
  std::string item_;
  std::optional<std::string> user_;
  std::optional<std::string> from_;
  std::optional<std::string> to_;
  std::optional<std::uint64_t> points_;
  std::optional<std::string> slot_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> curve_command() { return std::make_unique<Curve>(); }

}  // namespace recsys::cli
