// Each operation's values against plain arithmetic, and its gradients against finite differences.

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <numeric>

#include "nn/layers.hpp"
#include "nn/losses.hpp"
#include "support/gradients.hpp"
#include "support/property.hpp"

namespace recsys::nn {
namespace {

using test::RandomParameters;

/// A whole register and a tail.
constexpr size_t kCols = 19;
constexpr std::array kActivations{Activation::kIdentity, Activation::kSigmoid, Activation::kTanh, Activation::kRelu};
constexpr std::array kLosses{Loss::kSquare, Loss::kLogistic, Loss::kHinge};

double plain(Activation f, double x) {
  return std::array{x, 1 / (1 + std::exp(-x)), std::tanh(x), std::max(x, 0.0)}[static_cast<size_t>(f)];
}

double plain(Loss loss, double score, double label) {
  const double margin = (2 * label - 1) * score;
  return std::array{std::pow(score - label, 2), std::log1p(std::exp(-margin)),
                    std::max(0.0, 1 - margin)}[static_cast<size_t>(loss)];
}

double dot(std::span<const float> a, std::span<const float> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Checks every value of an operation, and its gradients under a loss that weighs each value differently.
void check_operation(const RandomParameters& parameters, const std::function<Tensor(Tape&)>& operation,
                     const std::function<double(size_t, size_t)>& expected) {
  test::on_each_cpu_path([&] {
    const Tensor out = operation(scratch_tape());
    for (size_t r = 0; r < out.rows(); ++r) {
      for (size_t c = 0; c < out.cols(); ++c) CHECK(out.value[r][c] == doctest::Approx(expected(r, c)).epsilon(1e-5));
    }
    test::check_gradients(parameters.all, [&](Tape& tape) {
      const Tensor result = operation(tape);
      Random random(3);
      for (size_t r = 0; r < result.rows(); ++r) {
        for (size_t c = 0; c < result.cols(); ++c) {
          const float weight = random.normal();
          tape.add_loss(weight * result.value[r][c]);
          if (result.has_gradient()) result.gradient[r][c] += weight;
        }
      }
    });
  });
}

/// As `check_operation`, for a loss. Its inputs are variables, as they are in a network.
void check_loss(const RandomParameters& parameters, const test::AddLoss& add_loss, double expected) {
  test::on_each_cpu_path([&] {
    Tape tape;
    add_loss(tape);
    CHECK(tape.loss() == doctest::Approx(expected).epsilon(1e-5));
    test::check_gradients(parameters.all, add_loss);
  });
}

Tensor variable(Tape& tape, const Parameter& parameter) {
  return activate(tape, Activation::kIdentity, tape.read(parameter));
}

/// Three lists, with an empty one and a repeated row.
Lists some_lists(Tape& tape) {
  Lists lists(tape, 3, 5);
  lists.add(4, 0.5F);
  lists.add(2, 7, /*keep=*/false);
  lists.add(1, 2);
  lists.end_list();
  lists.end_list();
  lists.add(4, 1);
  lists.add(4, 3);
  lists.end_list();
  return lists;
}

double plain_softmax_loss(View<const float> x, View<const float> table) {
  const auto log_share = [&](size_t list, size_t row) {
    double sum = 0;
    for (size_t other = 0; other < table.rows; ++other) sum += std::exp(dot(x[list], table[other]));
    return dot(x[list], table[row]) - std::log(sum);
  };
  return -(0.5 * log_share(0, 4) + 2 * log_share(0, 1) + 4 * log_share(2, 4));
}

}  // namespace

TEST_SUITE("nn") {
  TEST_CASE("activate, multiply and dots broadcast by groups of rows") {
    for (const size_t group : {1, 3, 6}) {
      const RandomParameters parameters;
      const Parameter a = parameters.add(6, kCols);
      const Parameter b = parameters.add(6 / group, kCols);
      for (const Activation f : kActivations) {
        check_operation(
            parameters, [&](Tape& tape) { return activate(tape, f, tape.read(a), tape.read(b)); },
            [&](size_t r, size_t c) { return plain(f, a.value[r][c] + b.value[r / group][c]); });
      }
      check_operation(
          parameters, [&](Tape& tape) { return multiply(tape, tape.read(a), tape.read(b)); },
          [&](size_t r, size_t c) { return a.value[r][c] * b.value[r / group][c]; });
      const Parameter bias = parameters.add(6 / group, 1);
      check_operation(
          parameters, [&](Tape& tape) { return dots(tape, tape.read(a), tape.read(b), tape.read(bias)); },
          [&](size_t r, size_t) { return dot(a.value[r], b.value[r / group]) + bias.value[r / group][0]; });
    }
  }

  TEST_CASE("dense, on some columns of one row and of many") {
    for (const size_t rows : {1, 5}) {
      const RandomParameters parameters;
      const Parameter x = parameters.add(rows, 9);
      const Layer layer(parameters, "layer", 7, kCols);
      check_operation(
          parameters, [&](Tape& tape) { return layer(tape, Activation::kTanh, tape.read(x).columns(2, 7)); },
          [&](size_t r, size_t c) {
            double sum = layer.bias.value[0][c];
            for (size_t k = 0; k < 7; ++k) sum += x.value[r][2 + k] * layer.weights.value[k][c];
            return std::tanh(sum);
          });
    }
  }

  TEST_CASE("with_ones") {
    const RandomParameters parameters;
    const Parameter x = parameters.add(3, kCols);
    check_operation(
        parameters, [&](Tape& tape) { return with_ones(tape, tape.read(x), 32); },
        [&](size_t r, size_t c) { return c < kCols ? x.value[r][c] : static_cast<float>(c == kCols); });
  }

  TEST_CASE("sample_normal") {
    const RandomParameters parameters;
    const Parameter mean = parameters.add(3, 5);
    const Parameter log_variance = parameters.add(3, 5);
    Random random(0);
    std::array<double, 15> draws{};
    double divergence = 0;
    for (size_t i = 0; i < draws.size(); ++i) {
      const double deviation = std::sqrt(std::exp(log_variance.value.data[i]));
      draws[i] = mean.value.data[i] + deviation * random.normal();
      divergence += (std::pow(deviation, 2) + std::pow(mean.value.data[i], 2)) / 2 - std::log(deviation) - 0.5;
    }
    const auto sample = [&](Tape& tape) {
      return sample_normal(tape, variable(tape, mean), variable(tape, log_variance), 0.3F);
    };
    check_operation(parameters, sample, [&](size_t r, size_t c) { return draws[5 * r + c]; });
    check_loss(parameters, sample, 0.3 * divergence);
  }

  TEST_CASE("look_up, sum_rows and score_rows") {
    const RandomParameters parameters;
    const Parameter table = parameters.add(5, kCols);
    const View<const float> rows = table.value;
    const std::array<uint32_t, 4> listed{4, 1, 4, 4};
    check_operation(
        parameters, [&](Tape& tape) { return look_up(tape, table, listed); },
        [&](size_t r, size_t c) { return rows[listed[r]][c]; });
    check_operation(
        parameters, [&](Tape& tape) { return sum_rows(tape, table, some_lists(tape)); },
        [&](size_t r, size_t c) { return std::array{0.5 * rows[4][c] + 2 * rows[1][c], 0.0, 4.0 * rows[4][c]}[r]; });
    const Parameter x = parameters.add(3, kCols);
    check_operation(
        parameters, [&](Tape& tape) { return score_rows(tape, tape.read(x), table, some_lists(tape)); },
        [&](size_t r, size_t) { return dot(x.value[r < 2 ? 0 : 2], rows[listed[r]]); });
  }

  TEST_CASE("point-wise and pair-wise losses") {
    const RandomParameters parameters;
    const Parameter scores = parameters.add(21, 1);
    for (float& score : parameters.all[0].value.flat()) score *= 3;  // On both sides of the hinge.
    std::array<float, 21> labels{};
    for (size_t i = 0; i < labels.size(); i += 3) labels[i] = 1;
    for (const Loss loss : kLosses) {
      double points = 0;
      double pairs = 0;
      for (size_t i = 0; i < labels.size(); ++i) {
        points += plain(loss, scores.value.data[i], labels[i]);
        if (i % 3 != 0) pairs += plain(loss, scores.value.data[i / 3 * 3] - scores.value.data[i], 1);
      }
      check_loss(parameters, [&](Tape& tape) { pointwise_loss(tape, loss, variable(tape, scores), labels); }, points);
      check_loss(parameters, [&](Tape& tape) { pairwise_loss(tape, loss, variable(tape, scores), 3); }, pairs);
    }
  }

  TEST_CASE("extreme scores overflow neither the logistic loss nor the softmax") {
    test::on_each_cpu_path([] {
      std::array scores{1e4F, -1e4F};
      std::array<float, 2> gradient{};
      CHECK(sum_losses(Loss::kLogistic, scores, std::array{0.0F, 0.0F}.data(), gradient.data()) == 1e4F);
      CHECK(gradient == std::array{1.0F, 0.0F});
      CHECK(compute::softmax(scores, 2) == 1e4F);
      CHECK(scores == std::array{2.0F, 0.0F});
    });
  }

  TEST_CASE("the softmax is exact over a short table, and right on average over a long one") {
    const RandomParameters parameters;
    const Parameter x = parameters.add(3, 5);
    const Parameter table = parameters.add(700, 5);
    const auto with_samples = [&](size_t samples) -> test::AddLoss {
      return [&, samples](Tape& tape) { softmax_loss(tape, tape.read(x), table, some_lists(tape), samples); };
    };
    const double exact = plain_softmax_loss(x.value, table.value);
    check_loss(parameters, with_samples(700), exact);

    test::check_gradients(parameters.all, with_samples(100));
    Tape tape(parameters.all, Precision::kFull);
    double mean = 0;
    for (int seed = 0; seed < 100; ++seed) {
      tape.reset(Random(seed));
      with_samples(100)(tape);
      mean += tape.loss() / 100;
    }
    CHECK(mean == doctest::Approx(exact).epsilon(1e-3));
    tape.backward();
    CHECK(tape.gradient_of(table.index)->touched().size() == 256);
  }

  TEST_CASE("mixed precision gives nearly the same gradients") {
    const RandomParameters parameters;
    const Parameter x = parameters.add(3, 24);
    const Layer layer(parameters, "layer", 24, kCols);
    const Parameter table = parameters.add(300, kCols);
    std::array tapes{Tape(parameters.all, Precision::kFull), Tape(parameters.all, Precision::kMixed)};
    for (Tape& tape : tapes) {
      softmax_loss(tape, layer(tape, Activation::kTanh, tape.read(x)), table, some_lists(tape), 300);
      tape.backward();
    }
    CHECK((tapes[0].loss() != tapes[1].loss()) == compute::has_bf16());
    for (size_t index = 0; index < parameters.all.size(); ++index) {
      const auto flat = [&](Tape& tape) {
        return std::span(tape.gradient_of(index)->whole().data, parameters.all[index].value.flat().size());
      };
      const double squares = dot(flat(tapes[0]), flat(tapes[0]));
      const double distance = squares - 2 * dot(flat(tapes[0]), flat(tapes[1])) + dot(flat(tapes[1]), flat(tapes[1]));
      CHECK(distance < 0.02 * 0.02 * squares);
    }
  }

  TEST_CASE("a warm tape uses the same memory at every pass") {
    Tape tape;
    const auto pass = [&] {
      tape.reset();
      std::vector<const float*> places;
      for (size_t rows = 1; rows < 2000; rows *= 3) places.push_back(tape.zeros(rows, 100).data);
      return places;
    };
    pass();
    CHECK(pass() == pass());
  }
}

}  // namespace recsys::nn
