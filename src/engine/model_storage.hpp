#pragma once

#include <memory>

#include "base/json.hpp"
#include "serve/state.hpp"
#include "store/log.hpp"

/// How a model lies in the file: a bundle with two safetensors images, and a record that names it.
namespace recsys::engine {

void write_weights(const models::Weights& weights, FunctionRef<void(store::RecordView)> add_part);
std::shared_ptr<const models::Weights> read_weights(store::Log& log, store::BundleId bundle);

/// `report` is that of recsys_train, and `meaning` the meaning version of the events that the model learned from.
store::Record model_record(store::BundleId bundle, const Json& report, uint32_t meaning);

/// Makes a model record ready to serve, reading the model unless it is given as `ready`. A damaged model does not keep
/// the events from opening: its slot falls back, and its report says why.
serve::Deployment deploy(const Json& record, std::shared_ptr<const models::Model> ready,
                         FunctionRef<std::shared_ptr<const models::Weights>(store::BundleId)> read,
                         const data::Snapshot& data, compute::Workers& workers);

}  // namespace recsys::engine
