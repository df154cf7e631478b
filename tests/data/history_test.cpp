#include "data/history.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "data/dataset.hpp"
#include "data/intake.hpp"

namespace recsys::test {
namespace {

struct Contact {
  const char* type;
  std::optional<double> value, rating, time;
};

/// What one user's events with one item add up to.
std::optional<data::Preference> preference_after(const std::vector<Contact>& contacts) {
  data::Dataset dataset;
  dataset.configure({{"event_types", {{"hours", {{"weight", 1}, {"values", "total"}}}, {"glance", 0.25}}}});
  data::Intake intake(dataset.names(), dataset.current().settings(), {.now_by_default = false});
  for (const auto& [type, value, rating, time] : contacts) {
    intake.add({.user = "u", .item = "i", .type = type, .time = time, .value = value, .rating = rating});
  }
  for (const data::EventBlock& block : intake.finish()) dataset.add_events(block);
  data::History history;
  history.load(dataset.current(), {.user = data::UserId{0}});
  if (history.preferences().empty()) return std::nullopt;
  CHECK(history.liked_sequence().empty() != history.preferences()[0].liked());
  return history.preferences()[0];
}

doctest::Approx confidence_after(const std::vector<Contact>& contacts) {
  return doctest::Approx(preference_after(contacts)->confidence);
}

}  // namespace

TEST_CASE("confidence follows the documented formula") {
  CHECK(confidence_after({{"view"}}) == 1);
  CHECK(confidence_after({{"glance"}}) == 0.25);
  CHECK(confidence_after({{"view"}, {"view"}, {"purchase"}}) == 1 + std::log(1 + 1 + 3));
  CHECK(confidence_after({{"play", 10}, {"play", 20}}) == 1 + std::log(2 + std::log(31)));
  CHECK(confidence_after({{"hours", 10}, {"hours", 20}}) == 1 + std::log(1 + std::log(21)));
  CHECK(confidence_after({{"purchase", 2}, {"play", 5}}) == 1 + std::log(3 * (1 + std::log(3)) + 1 + std::log(6)));
  CHECK(std::isfinite(preference_after({{"play", 1e308}, {"play", 1e308}})->confidence));
  CHECK(!preference_after({{"impression"}, {"search"}}));
}

TEST_CASE("the latest rating wins, and one below the middle is seen but not liked") {
  CHECK(preference_after({{"rate", {}, 3}})->liked());
  CHECK(!preference_after({{"rate", {}, 5}, {"rate", {}, 2.5}, {"purchase"}})->liked());
  CHECK(!preference_after({{"rate", {}, 1}})->rejected);
  // By time, not by arrival.
  CHECK(preference_after({{"rate", {}, 4, 200}, {"rate", {}, 1, 100}})->rating == 4);
  CHECK(preference_after({{"rate", {}, 4, 100}, {"rate", {}, 1, 100}})->rating == 1);
}

TEST_CASE("a rejection wipes out what came before, and only a good rating or as strong a liking lifts it") {
  CHECK(preference_after({{"purchase"}, {"purchase"}, {"return"}})->rejected);
  CHECK(preference_after({{"dislike"}, {"view"}, {"view"}, {"view"}})->rejected);
  CHECK(confidence_after({{"purchase", 9}, {"return"}, {"purchase"}}) == 1 + std::log(3));
  CHECK(preference_after({{"dislike"}, {"rate", {}, 5}})->liked());
  CHECK(preference_after({{"return", {}, {}, 200}, {"purchase", {}, {}, 100}})->rejected);
}

}  // namespace recsys::test
