#pragma once

#include <span>
#include <vector>

#include "nn/layers.hpp"
#include "nn/tables.hpp"

namespace recsys::models {

/// GMF, the MLP, or both side by side, which is NeuMF. A user or an item is one vector: GMF's part, then the MLP's.
struct NcfShape {
  size_t gmf_width() const { return has_gmf ? factors : 0; }
  size_t mlp_width() const { return layers == 0 ? 0 : factors << (layers - 1); }
  size_t width() const { return gmf_width() + mlp_width(); }

  size_t users;
  size_t items;
  size_t factors;  ///< The width of GMF, and of the MLP's last layer. Each layer before that is twice the next.
  bool has_gmf;
  size_t layers;  ///< 0 without the MLP.
};

/// From the vectors of users and items to a logit for each pair.
class NcfHead {
 public:
  NcfHead(nn::Source source, const NcfShape& shape);

  /// Each user is paired with an equal run of the items. What depends on the user alone is worked out once for the run.
  nn::Tensor logits(nn::Tape& tape, nn::Tensor users, nn::Tensor items) const;

  /// For serving: puts the MLP's part of each of `items` through its half of the first layer, once and for all. From
  /// then on, `logits` takes rows of what this returns.
  compute::Matrix<float> absorb(compute::View<const float> items, compute::Workers& workers);

  /// GMF's part of a logit is one of these times the first columns of an item's vector.
  nn::Tensor gmf_queries(nn::Tape& tape, nn::Tensor users) const {
    return multiply(tape, users.columns(0, shape_.factors), tape.read(gmf_output_));
  }

 private:
  NcfShape shape_;
  nn::Parameter gmf_output_;
  nn::Parameter item_weights_;     ///< The item's half of the first layer, until it is absorbed.
  std::vector<nn::Layer> layers_;  ///< The first is the user's half.
  nn::Parameter mlp_output_;
  nn::Parameter bias_;
};

struct NcfNetwork {
  NcfNetwork(nn::Source source, const NcfShape& shape);

  nn::Tensor logits(nn::Tape& tape, std::span<const uint32_t> user_rows, std::span<const uint32_t> item_rows) const {
    const nn::Tensor user_vectors = look_up(tape, users, user_rows);
    return head.logits(tape, user_vectors, look_up(tape, items, item_rows));
  }

  nn::Parameter users;
  nn::Parameter items;
  NcfHead head;
};

/// Sets a NeuMF's parameters so that its logit is the mean of those of a GMF and an MLP.
void join(nn::Parameters& gmf, nn::Parameters& mlp, nn::Parameters& neumf);

}  // namespace recsys::models
