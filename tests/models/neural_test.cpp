// What is particular to the neural models. The conformance suite covers the rest.

#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <set>

#include "models/neural/autoencoder_network.hpp"
#include "models/neural/ncf_network.hpp"
#include "models/neural/negatives.hpp"
#include "models/neural/user_prior.hpp"
#include "nn/losses.hpp"
#include "support/gradients.hpp"
#include "support/shop.hpp"

namespace recsys::test {
namespace {

using nn::Activation;
using nn::Loss;
using nn::Tape;

constexpr std::array<uint32_t, 3> kUsers{2, 0, 2};
constexpr std::array<uint32_t, 6> kItems{1, 3, 0, 1, 2, 3};
constexpr std::array kLabels{1.0F, 0.0F, 1.0F, 0.0F, 1.0F, 0.0F};

data::Sparse matrix_of(size_t cols, const std::vector<std::vector<uint32_t>>& rows) {
  data::Sparse matrix{.cols = cols};
  for (const auto& row : rows) {
    for (const uint32_t column : row) matrix.add(column, 1);
    matrix.end_row();
  }
  return matrix;
}

const Shop kShop;

Engine shop_with(const std::string& model, const Json& options) {
  Engine engine;
  engine.add(kShop.events());
  engine.train({{"model", model}, {"options", options}});
  return engine;
}

/// The share of recommendations that lie in the asker's aisle. Chance is 0.25.
double accuracy(const Engine& engine) {
  double sum = 0;
  for (size_t k = 0; k < 40; ++k) {
    sum += kShop.share_in(k % kShop.aisles, engine.recommend({.user = Shop::user(k), .count = 5}).items);
  }
  return sum / 40;
}

}  // namespace

TEST_SUITE("neural") {
  TEST_CASE("gmf, mlp and neumf have the gradients of finite differences") {
    for (const auto& [has_gmf, layers] : {std::pair(true, 0U), {false, 1U}, {false, 3U}, {true, 2U}}) {
      const RandomParameters parameters;
      const models::NcfNetwork network(parameters, {3, 4, 5, has_gmf, layers});
      check_gradients(parameters.all, [&](Tape& tape) {
        pointwise_loss(tape, Loss::kLogistic, network.logits(tape, kUsers, kItems), kLabels);
      });
    }
  }

  TEST_CASE("a neumf starts from the mean of its pre-trained halves") {
    const std::array<RandomParameters, 3> parameters;
    const std::array networks{models::NcfNetwork(parameters[0], {3, 4, 5, true, 0}),
                              models::NcfNetwork(parameters[1], {3, 4, 5, false, 2}),
                              models::NcfNetwork(parameters[2], {3, 4, 5, true, 2})};
    models::join(parameters[0].all, parameters[1].all, parameters[2].all);
    Tape tape;
    const auto logit = [&](size_t network, size_t i) {
      return networks[network].logits(tape, kUsers, kItems).value[i][0];
    };
    for (size_t i = 0; i < kItems.size(); ++i) CHECK(logit(2, i) == doctest::Approx((logit(0, i) + logit(1, i)) / 2));
  }

  TEST_CASE("each autoencoder has the gradients of finite differences") {
    const data::Sparse matrix = matrix_of(6, {{0, 1, 4, 5}, {2, 3}, {1, 2, 3, 5}, {0, 5}, {1, 4}, {3, 4}});
    constexpr std::array<uint32_t, 6> kRows{2, 0, 1, 5, 4, 3};
    using Objective = std::function<void(Tape&, nn::Tensor, const nn::Parameter&, const nn::Lists&)>;
    const auto check = [&](const models::AutoencoderShape& shape, const Objective& objective) {
      const RandomParameters parameters;
      const models::Autoencoder network(parameters, shape);
      check_gradients(parameters.all, [&](Tape& tape) {
        const nn::Tensor codes = network.encode_noisily(tape, matrix, kRows, 0.2F);
        objective(tape, codes, network.decoder, models::lists_of(tape, matrix, kRows));
      });
    };
    const auto sampled = [](Loss loss, Activation output, bool pairwise) -> Objective {
      return [=](Tape& tape, nn::Tensor codes, const nn::Parameter& decoder, const nn::Lists& targets) {
        const nn::Tensor scores = activate(tape, output, score_rows(tape, codes, decoder, targets));
        pairwise ? pairwise_loss(tape, loss, scores, 2) : pointwise_loss(tape, loss, scores, targets.all_values());
      };
    };
    const auto multinomial = [](Tape& tape, nn::Tensor codes, const nn::Parameter& decoder, const nn::Lists& targets) {
      softmax_loss(tape, codes, decoder, targets, 100);
    };

    SUBCASE("cdae, the autoencoder and autorec") {
      for (unsigned variant = 0; variant < 32; ++variant) {
        const auto bit = [=](int place) { return (variant >> place & 1) != 0; };
        const auto activation = [&](int place) { return bit(place) ? Activation::kSigmoid : Activation::kIdentity; };
        for (const Loss loss : {Loss::kSquare, Loss::kLogistic, Loss::kHinge}) {
          INFO("variant ", variant, ", loss ", static_cast<int>(loss));
          check({.inputs = 6,
                 .hidden = 11,
                 .activation = activation(0),
                 .nodes = bit(1) ? 6U : 0U,
                 .tied = bit(2),
                 .dropout = 0.3F,
                 .noise = 0.1F},
                sampled(loss, activation(3), bit(4)));
        }
      }
    }
    SUBCASE("mult-dae and mult-vae") {
      for (const size_t latent : {0, 3}) {
        check({.inputs = 6, .hidden = 11, .activation = Activation::kTanh, .latent = latent, .dropout = 0.3F},
              multinomial);
      }
    }
  }

  TEST_CASE("corruption leaves an input's mean alone, and gives every entry the variance that it should") {
    // With the identity for a table, a code is the corrupted input itself.
    const RandomParameters parameters;
    const models::Encoder encoder(parameters, {.inputs = 4,
                                               .hidden = 4,
                                               .activation = Activation::kIdentity,
                                               .normalize = false,
                                               .dropout = 0.2F,
                                               .noise = 0.3F});
    for (auto& parameter : parameters.all) std::ranges::fill(parameter.value.flat(), 0.0F);
    for (size_t i = 0; i < 4; ++i) parameters.all[encoder.table().index].value[i][i] = 1;
    const std::vector<uint32_t> rows(5000, 0);
    Tape tape;
    const nn::Tensor codes = encoder.encode_noisily(tape, matrix_of(4, {{1}}), rows, {}, 0);
    for (const size_t column : {0, 1}) {
      double mean = 0;
      double variance = 0;
      for (size_t r = 0; r < rows.size(); ++r) {
        mean += codes.value[r][column] / 5000.0;
        variance += std::pow(codes.value[r][column] - column, 2) / 5000;
      }
      CHECK(std::abs(mean - column) < 0.03);
      CHECK(variance == doctest::Approx(0.3 * 0.3 + column * 0.2 / 0.8).epsilon(0.08).scale(0));
    }
  }

  TEST_CASE("negatives are never likes, and cover nearly all else") {
    const data::Sparse likes = matrix_of(100, {{3}, {99, 0, 50}});
    Tape tape;
    const nn::Lists targets =
        models::Negatives(likes).targets(tape, std::array<models::Like, 3>{{{0, 3}, {1, 0}, {1, 99}}}, 1000);
    REQUIRE(targets.size() == 2);
    for (const uint32_t visitor : {0, 1}) {
      std::set<uint32_t> drawn;
      for (size_t i = 0; i < targets.rows(visitor).size(); ++i) {
        const bool is_liked = std::ranges::count(likes.columns_of(visitor), targets.rows(visitor)[i]) == 1;
        CHECK(is_liked == (i % 1001 == 0));
        CHECK(targets.values(visitor)[i] == static_cast<float>(is_liked));
        drawn.insert(targets.rows(visitor)[i]);
      }
      CHECK(drawn.size() > 90);
    }
  }

  TEST_CASE("folding in finds the mean of the posterior") {
    // The users have the mean (1, 2, 5), unit variance along (1, 1, 0) / sqrt 2, and none in any other direction.
    const float step = std::sqrt(0.5F);
    const std::array users{1 + step, 2 + step, 5.0F, 1 - step, 2 - step, 5.0F};
    store::Weights weights;
    compute::Workers workers(1);
    models::UserPrior::put(weights, {users.data(), 2, 3}, workers);
    std::array<float, 3> vector{};
    // Seeing 3 for the first number, with the same variance of 1/2, takes it half way there, and the second with it.
    models::UserPrior(weights, 3).fold_in(vector, [](Tape& tape, nn::Tensor user) {
      pointwise_loss(tape, Loss::kSquare, user.columns(0, 1), std::array{3.0F});
    });
    for (size_t i = 0; i < 3; ++i) CHECK(vector[i] == doctest::Approx(std::array{2, 3, 5}[i]).epsilon(0.02));
  }

  TEST_CASE("the variants that are not defaults learn too") {
    for (const auto& [model, options] : std::vector<std::pair<std::string, Json>>{
             {"cdae", {{"loss", "hinge"}, {"objective", "pairwise"}}},
             {"cdae", {{"loss", "cross-entropy"}, {"hidden", "identity"}, {"tied", true}, {"optimizer", "adagrad"}}},
             {"cdae", {{"dropout", 1}}},
             {"autoencoder", {{"dropout", 0}, {"noise", 0.1}}},
             {"autorec", {{"encode", "users"}}},
             {"neumf", {{"optimizer", "sgd"}}},
             {"neumf", {{"shortlist", 10}, {"pretrain", false}}}}) {
      INFO(model, " ", options.dump());
      CHECK(accuracy(shop_with(model, options)) > 0.8);
    }
  }

  TEST_CASE("a diverging run and data without variety are refused, and the old model goes on serving") {
    const Engine engine = shop_with("popular", Json::object());
    const Engine one_user;
    one_user.add({{.user = "a", .item = "x", .rating = 5}, {.user = "a", .item = "y", .rating = 4}});
    const Engine no_pairs;
    no_pairs.add({{.user = "a", .item = "x", .rating = 5}, {.user = "b", .item = "y", .rating = 4}});
    for (const char* model : {"gmf", "mlp", "neumf", "cdae", "autoencoder", "autorec", "mult-dae", "mult-vae"}) {
      INFO(std::string(model));
      const Json reckless{{"model", model}, {"options", {{"optimizer", "sgd"}, {"learning_rate", 1e6}}}};
      CHECK(check_fails(RECSYS_DIVERGED, "diverged at step", [&] { engine.train(reckless); }).key == "learning_rate");
      CHECK(engine.recommend({.user = Shop::user(0)}).sources[0] == "popular");
      check_fails(RECSYS_UNSUITABLE_DATA, "only one user", [&] { one_user.train({{"model", model}}); });
      check_fails(RECSYS_UNSUITABLE_DATA, "has two", [&] { no_pairs.train({{"model", model}}); });
    }
  }
}

}  // namespace recsys::test
