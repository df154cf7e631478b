#include "nn/attention.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <numeric>

#include "nn/layers.hpp"
#include "nn/losses.hpp"
#include "nn/regularizers.hpp"
#include "support/gradients.hpp"
#include "support/property.hpp"

namespace recsys::nn {
namespace {

constexpr std::array<uint32_t, 4> kStarts{0, 3, 54, 55};  // The second sequence has more than one block.
constexpr Packing kPacking{kStarts};
constexpr size_t kWidth = 16;

struct Operands {
  Tensor attend(Tape& tape, bool by_dots) const {
    const Attended all{tape.read(queries), tape.read(keys), tape.read(values)};
    return by_dots ? attend_by_dots(tape, kPacking, all) : attend_by_sums(tape, kPacking, all, tape.read(weights));
  }

  double score(size_t query, size_t key, bool by_dots) const {
    double sum = by_dots ? -std::log(1 + query - key) : 0;
    for (size_t i = 0; i < kWidth; ++i) {
      const double q = queries.value[query][i];
      const double k = keys.value[key][i];
      sum += by_dots ? q * k / std::sqrt(kWidth) : weights.value[0][i] / (1 + std::exp(-q - k));
    }
    return sum;
  }

  test::RandomParameters parameters;
  Parameter queries = parameters.add(kPacking.rows(), kWidth);
  Parameter keys = parameters.add(kPacking.rows(), kWidth);
  Parameter values = parameters.add(kPacking.rows(), kWidth);
  Parameter weights = parameters.add(1, kWidth);
};

/// A loss that every element of `x` matters to.
void add_loss_of(Tape& tape, Tensor x, const Parameter& weights) {
  const Tensor scores = dots(tape, x, tape.read(weights), {});
  pointwise_loss(tape, Loss::kSquare, scores, tape.zeros(1, x.rows())[0]);
}

}  // namespace

TEST_SUITE("attention") {
  TEST_CASE("both kinds of attention follow their equations, within each sequence") {
    test::on_each_cpu_path([] {
      const Operands operands;
      for (const bool by_dots : {true, false}) {
        Tape tape;
        const auto out = operands.attend(tape, by_dots).value;
        double worst = 0;
        for (size_t query = 0; query < out.rows; ++query) {
          const size_t col = query % kWidth;
          double sum = 0;
          double total = 0;
          for (size_t key = *(std::ranges::upper_bound(kStarts, query) - 1); key <= query; ++key) {
            const double power = std::exp(operands.score(query, key, by_dots));
            sum += power * operands.values.value[key][col];
            total += power;
          }
          worst = std::max(worst, std::abs(out[query][col] - sum / total));
        }
        CHECK(worst < 1e-5);
      }
    });
  }

  TEST_CASE("gradients pass back through attention") {
    for (const bool by_dots : {true, false}) {
      Operands operands;
      test::check_gradients(operands.parameters.all,
                            [&](Tape& tape) { add_loss_of(tape, operands.attend(tape, by_dots), operands.weights); });
    }
  }

  TEST_CASE("gradients pass back through layer normalisation and dropout") {
    test::RandomParameters parameters;
    const Parameter x = parameters.add(5, kWidth);
    const Parameter weights = parameters.add(1, kWidth);
    const LayerNorm norm(parameters, "norm", kWidth);
    test::check_gradients(parameters.all, [&](Tape& tape) {
      add_loss_of(tape, dropout(tape, norm(tape, tape.read(x)), 0.3F, tape.read(x)), weights);
    });
  }

  TEST_CASE("a fresh layer normalisation gives each row a mean of 0 and a variance of 1") {
    test::on_each_cpu_path([] {
      const test::RandomParameters parameters;
      const LayerNorm norm([&](const Declaration& declared) { return parameters.all.add(declared, parameters.random); },
                           "", 48);
      Tape tape;
      const auto row = norm(tape, {parameters.add(2, 48).value}).value[1];
      CHECK(std::abs(std::accumulate(row.begin(), row.end(), 0.0)) < 1e-4);
      CHECK(std::inner_product(row.begin(), row.end(), row.begin(), 0.0) == doctest::Approx(48).epsilon(1e-3));
    });
  }

  TEST_CASE("dropout's rate is the share that it hides, and it keeps the mean") {
    test::on_each_cpu_path([] {
      Tape tape;
      const View<float> ones = tape.matrix(200, 101);
      std::fill_n(ones.data, ones.rows * ones.cols, 1.0F);
      const std::span out(dropout(tape, {ones}, 0.2F).value.data, ones.rows * ones.cols);
      CHECK(std::abs(1.0 * std::ranges::count(out, 0.0F) / out.size() - 0.2) < 0.01);
      CHECK(std::ranges::max(out) == doctest::Approx(1.25));
    });
  }
}

}  // namespace recsys::nn
