#pragma once

#include <memory>

#include "base/json.hpp"
#include "serve/state.hpp"
#include "store/log.hpp"

/// How a model lies in the file: a bundle with two safetensors images, and a record that names it.
namespace recsys::engine {

void write_weights(const models::Weights& weights, FunctionRef<void(store::RecordView)> add_part);

/// `report` is that of recsys_train, and `trained_on` the data that the model learned from.
store::Record model_record(store::BundleId bundle, const Json& report, const data::Snapshot& trained_on);

/// Makes a model record ready to serve, reading the model unless it is given as `ready`. A damaged model does not keep
/// the events from opening: its slot falls back, and its report says why.
serve::Deployment deploy(const Json& record, std::shared_ptr<const models::Model> ready, store::Log& log,
                         const data::Snapshot& data, compute::Workers& workers);

}  // namespace recsys::engine
