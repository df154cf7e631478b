#pragma once

#include <memory>

#include "base/json.hpp"
#include "serve/state.hpp"
#include "store/log.hpp"

/// How a model lies in the file: a bundle with three safetensors images, and a record that names it. They hold what is
/// shared, the rows of single users, and those users' ids.
namespace recsys::engine {

using UserTest = FunctionRef<bool(std::string_view id)>;

/// All but the users' ids, which may not lie in the file while no one would know to erase them.
void write_weights(const models::Weights& weights, FunctionRef<void(store::RecordView)> add_part);
/// The rest, in the transaction that makes the model known. The users who are `gone` by then are erased.
void write_user_ids(const models::Weights& weights, store::Log& log, store::BundleId bundle, UserTest gone);

std::shared_ptr<const models::Weights> read_weights(store::Log& log, store::BundleId bundle, bool personal_too = true);

/// Overwrites the ids and the rows of those who are `gone`. Of a damaged model, it deletes everything.
void erase_users(store::Log& log, store::BundleId bundle, UserTest gone);

/// Makes a model record ready to serve, reading the model unless it is given as `ready`. A damaged model does not keep
/// the events from opening: its slot falls back, and its report says why.
serve::Deployment deploy(const Json& record, std::shared_ptr<const models::Model> ready,
                         FunctionRef<std::shared_ptr<const models::Weights>(store::BundleId)> read,
                         const data::Snapshot& data, compute::Workers& workers);

}  // namespace recsys::engine
