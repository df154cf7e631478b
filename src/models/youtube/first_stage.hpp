#pragma once

#include "models/table.hpp"

/// The candidate generator of Covington et al. 2016. It takes the options of the model "youtube".
namespace recsys::models {

Weights train_first_stage(Training& training);
std::unique_ptr<Model> load_first_stage(const Loading& loading);

}  // namespace recsys::models
