#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "models/model.hpp"
#include "models/training.hpp"

namespace recsys::models {

/// A row of the model table. Training yields only weights and loading is the only way to a model, so a model answers
/// the same before and after a reopen.
struct Kind {
  std::string_view name;
  std::string_view summary;
  std::vector<Option> options;
  Weights (*train)(Training& training);  ///< Both are null for auto, which ends in another row's model.
  std::unique_ptr<Model> (*load)(const Loading& loading);
  bool predicts_ratings = false;   ///< It learns from ratings, and is a Rater.
  bool resumes = false;            ///< It can go on from `Training::start`, for as many steps as its options say.
  bool ranks_new_items = false;    ///< Also those with no events.
  bool reads_live_events = false;  ///< It answers from other visitors' events as they stand, so cannot be exported.
};

/// The usual `Kind::load`.
template <class Concrete>
std::unique_ptr<Model> load(const Loading& loading) {
  return std::make_unique<Concrete>(loading);
}

std::span<const Kind> all_kinds();

/// Refuses anything but the name of a model.
const Kind& find_kind(const Json& name);

}  // namespace recsys::models
