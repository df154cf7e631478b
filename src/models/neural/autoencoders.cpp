#include "models/neural/autoencoders.hpp"

#include <algorithm>
#include <cmath>

namespace recsys::models {
namespace {

using compute::Matrix;

constexpr double kAnnealingEpochs = 20;

Advice advice_for(const data::Sparse& matrix, double adam_rate) {
  // Small data needs short batches to get enough steps, and steps that are long enough to get anywhere.
  const size_t batch = std::clamp<size_t>(matrix.rows() / 12, 32, 500);
  const size_t entries_worth_a_thread = 2000;
  return {.batch = batch,
          .adam_rate = matrix.size() < 20'000 ? 4 * adam_rate : adam_rate,
          .least_shard = std::clamp<size_t>(entries_worth_a_thread * matrix.rows() / matrix.size(), 16, 64)};
}

/// All that training takes besides the parameters.
double other_bytes(const data::Sparse& matrix, const AutoencoderShape& shape, size_t batch,
                   FunctionRef<double(double, double)> step_bytes) {
  const double rows = std::min(batch, matrix.rows());
  const double entries = std::min(1.0, 4 * rows / matrix.rows()) * matrix.size();  // Of a heavy batch.
  const double kept_codes = shape.nodes;
  return 24.0 * matrix.size() + shape.width() * (64 * rows + 4 * (kept_codes + shape.inputs)) +
         step_bytes(rows, entries);
}

}  // namespace

Option factors_option() { return Option::integer("factors", 0, 0, 4096, "Hidden units. 0: chosen from the data."); }

void choose_factors(Options& options, const data::Sparse& matrix, size_t most) {
  const auto wanted = static_cast<size_t>(std::sqrt(matrix.size()) * (matrix.size() < 20'000 ? 0.5 : 1));
  // With the unit for the bias, that fills whole registers.
  options.chosen("factors", compute::round_up(std::clamp<size_t>(wanted, 1, most), compute::kLanes) - 1);
}

Option dropout_option(double initial) {
  return Option::real("dropout", initial, 0, 1, "Mask-out noise: the share of its input that training hides.");
}

AutoencoderTrainer::AutoencoderTrainer(Training& training, const data::Sparse& matrix, const AutoencoderShape& shape,
                                       double adam_rate, FunctionRef<double(double, double)> step_bytes)
    : training_(training),
      matrix_(matrix),
      schedule_(schedule_from(training.options, matrix, advice_for(matrix, adam_rate))),
      network_(create<Autoencoder>(training, parameters_, shape, schedule_,
                                   other_bytes(matrix, shape, schedule_.batch, step_bytes))),
      holdout_(training, matrix) {}

Holdout::Scorer AutoencoderTrainer::scorer() const {
  return [this](Row row, std::span<const Row> columns, std::span<float> scores) {
    const auto code = network_.encode(nn::scratch_tape(), holdout_.kept(), row);
    compute::dot_rows(network_.decoder.value, columns, code.data(), scores.data());
  };
}

void AutoencoderTrainer::fit(AddLoss add_loss, Holdout::Validation validation, float kl_weight) {
  const auto add_all = [&](nn::Tape& tape, std::span<const Row> rows, double epochs) {
    const auto annealed = static_cast<float>(kl_weight * std::min(1.0, epochs / kAnnealingEpochs));
    add_loss(tape, rows, network_.encode_noisily(tape, holdout_.kept(), rows, annealed));
  };
  models::fit(training_, parameters_, {matrix_.rows(), add_all, std::move(validation)}, schedule_);
}

Matrix<float> AutoencoderTrainer::codes(size_t count) const {
  Matrix<float> codes(count, network_.decoder.value.cols);
  training_.in_steps("encoding", count, [&](size_t begin, size_t end) {
    for (Row row = begin; row < end; ++row) {
      std::ranges::copy(network_.encode(nn::scratch_tape(), matrix_, row), codes[row].begin());
    }
  });
  return codes;
}

Matrix<float> AutoencoderTrainer::decoder() const { return copy_of(network_.decoder.value); }

data::Interactions binary_likes(const Training& training) {
  data::Interactions likes = training.likes();
  training.require_variety(likes);
  std::ranges::fill(likes.matrix.values, 1.0F);
  return likes;
}

Weights weights_for_likes(AutoencoderTrainer trainer, const data::Interactions& likes, const data::Snapshot& data) {
  // What all items share changes no ranking, but would blur their cosines and waste the search's 8 bits.
  Matrix<float> items = trainer.decoder();
  centre(items.view());
  // Without nodes, a user's code follows from their history, and nothing about them need be stored.
  const bool has_nodes = trainer.network().nodes.value.rows != 0;
  Matrix<float> users = has_nodes ? trainer.codes(likes.users.size()) : Matrix<float>();

  Weights weights = std::move(trainer).encoder_weights();
  put_ids(weights, likes.items, data);
  weights.put("item.vectors", std::move(items));
  if (has_nodes) {
    put_ids(weights, likes.users, data);
    weights.put("user.vectors", std::move(users));
  }
  return weights;
}

LikesAutoencoder::LikesAutoencoder(const Loading& loading, ShapeOf shape_of)
    : VectorModel(loading), encoder_(stored_in(weights()), shape_of(loading.options, users().size(), items().size())) {
  weights().matrix("item.vectors", items().size(), encoder_.shape().width());  // Refuses any other width.
}

bool LikesAutoencoder::fold_in(data::History& history, std::span<float> vector) const {
  Basket& basket = liked_basket(history);
  if (basket.rows.empty() || encoder_.shape().dropout == 1) return false;
  std::ranges::fill(basket.weights, 1.0F);
  std::ranges::copy(encoder_.encode(nn::scratch_tape(), basket.rows, basket.weights), vector.begin());
  return true;
}

}  // namespace recsys::models
