#include "text/metrics.hpp"

#include <doctest/doctest.h>

#include <map>
#include <string>

namespace recsys::text {
namespace {

using Words = std::vector<uint32_t>;

std::map<std::string_view, double> figures_of(const std::vector<std::pair<Words, Words>>& cases, size_t features) {
  Scores scores(features);
  for (const auto& [output, reference] : cases) scores.add(output, reference);
  const auto all = scores.figures();
  return {all.begin(), all.end()};
}

void check(const std::map<std::string_view, double>& figures, const std::map<std::string_view, double>& expected) {
  for (const auto& [name, value] : expected) {
    INFO(std::string(name));
    CHECK(figures.at(name) == doctest::Approx(value).epsilon(1e-4));
  }
}

}  // namespace

TEST_SUITE("text") {
  TEST_CASE("BLEU and ROUGE match figures that were worked out on paper") {
    // "the sound is good" against "the sound is very good".
    check(figures_of({{{1, 0, 2, 4}, {1, 0, 2, 3, 4}}}, 1), {{"bleu1", 0.7788},
                                                             {"bleu4", 0},
                                                             {"rouge1", 0.8889},
                                                             {"rouge2", 0.5714},
                                                             {"rougeL", 0.8889},
                                                             {"rougeSU4", 0.8}});
    // Precisions of 5/6, 3/5, 2/4 and 1/3, since the repeated word matches once; and a length of 6 against 8.
    check(figures_of({{{1, 2, 3, 4, 1, 6}, {1, 2, 3, 4, 7, 8, 9, 6}}}, 0),
          {{"precision4", 0.53728}, {"bleu4", 0.53728 * 0.71653}, {"rougeL", 10.0 / 14}});
    // The order counts for the longest subsequence, and a pair with five words between is too far apart.
    check(figures_of({{{3, 2, 1}, {1, 2, 3}}}, 0), {{"rouge1", 1}, {"rougeL", 1.0 / 3}});
    check(figures_of({{{1, 7}, {1, 2, 3, 4, 5, 6, 7}}}, 0), {{"rougeSU4", 2.0 * 2 / (3 + 27)}});
  }

  TEST_CASE("features and variety are counted over the cases, and nothing written scores nothing") {
    check(figures_of({{{0, 1, 9}, {0, 0, 2, 9}}, {{0, 1, 9}, {9}}, {{1, 8}, {2}}, {{}, {1}}}, 4),
          {{"feature_coverage", 0.5 / 3},
           {"feature_match", 1.0 / 3},
           {"distinct", 0.75},
           {"features_used", 0.5},
           {"feature_overlap", (2.0 + 1 + 1) / 6},
           {"words", 2},
           {"answered", 0.75}});
    for (const auto& [name, value] : figures_of({{{}, {}}}, 0)) CHECK(value == (name == "distinct" ? 1 : 0));
  }
}

}  // namespace recsys::text
