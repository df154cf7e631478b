#include "data/metrics.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <map>
#include <vector>

#include "base/random.hpp"
#include "data/estimate.hpp"

namespace recsys::test {
namespace {

using data::Estimate;
using doctest::Approx;

std::map<std::string_view, double> metrics_of(const std::vector<uint32_t>& hits, size_t targets, size_t cutoff) {
  const auto values = data::ranking_metrics(hits, targets, cutoff);
  std::map<std::string_view, double> named;
  for (size_t i = 0; i < values.size(); ++i) named[data::kRankingMetrics[i]] = values[i];
  return named;
}

}  // namespace

TEST_SUITE("metrics") {
  TEST_CASE("three targets, of which the first and the fourth of five places hold one") {
    auto metrics = metrics_of({1, 4, 6}, 3, 5);
    CHECK(metrics["precision"] == Approx(0.4));
    CHECK(metrics["recall"] == Approx(2.0 / 3));
    CHECK(metrics["capped_recall"] == Approx(2.0 / 3));
    CHECK(metrics["hit_rate"] == 1);
    CHECK(metrics["map"] == Approx(0.5));
    CHECK(metrics["ndcg"] == Approx(0.6714).epsilon(5e-5));
    CHECK(metrics["mrr"] == 1);
  }

  TEST_CASE("a full list of hits is perfect but for plain recall, and a late hit counts for nothing") {
    for (const auto& [name, value] : metrics_of({1, 2}, 8, 2)) CHECK(value == Approx(name == "recall" ? 0.25 : 1));
    for (const auto& named : metrics_of({3}, 1, 2)) CHECK(named.second == 0);
  }

  TEST_CASE("a random order of one target and 99 negatives has the published expectation") {
    std::map<std::string_view, double> means;
    for (uint32_t rank = 1; rank <= 100; ++rank) {
      for (const auto& [name, value] : metrics_of({rank}, 1, 10)) means[name] += value / 100;
    }
    CHECK(means["hit_rate"] == Approx(0.1));
    CHECK(means["ndcg"] == Approx(0.0454).epsilon(5e-5));
    CHECK(means["map"] == Approx(means["mrr"]));
  }

  TEST_CASE("a hit rate of 0.7 over 6,040 users has a standard error of 0.0059") {
    std::vector<double> hits(6040);
    std::fill_n(hits.begin(), 4228, 1);
    const Estimate rate = Estimate::mean(hits, std::vector<double>(6040, 1));
    CHECK(rate.value() == Approx(0.7));
    CHECK(rate.margin() / 1.96 == Approx(std::sqrt(0.7 * 0.3 / 6039)));
    CHECK((rate - rate).margin() == 0);
    CHECK(std::isnan(Estimate::mean(std::array{1.0}, std::array{2.0}).margin()));
  }

  TEST_CASE("intervals hold the truth 95 times in 100, though the cases of a visitor are alike") {
    constexpr int kSamples = 1000;
    Random random(1);
    double root_holds = 0;
    double difference_holds = 0;
    for (int sample = 0; sample < kSamples; ++sample) {
      std::vector<double> first;
      std::vector<double> second;
      std::vector<double> counts;
      for (int visitor = 0; visitor < 150; ++visitor) {
        counts.push_back(1 + random.below(20));
        first.push_back(counts.back() * 8 * random.uniform());
        second.push_back(first.back() + counts.back() * random.uniform());
      }
      const Estimate root = Estimate::mean(first, counts).root();
      const Estimate difference = Estimate::mean(second, counts) - Estimate::mean(first, counts);
      root_holds += std::abs(root.value() - 2) < root.margin() ? 1 : 0;
      difference_holds += std::abs(difference.value() - 0.5) < difference.margin() ? 1 : 0;
    }
    CHECK(std::abs(root_holds / kSamples - 0.95) < 0.02);
    CHECK(std::abs(difference_holds / kSamples - 0.95) < 0.02);
  }
}

}  // namespace recsys::test
