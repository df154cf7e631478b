#pragma once

#include <map>
#include <memory>
#include <string>

#include "data/dataset.hpp"
#include "engine/marks.hpp"
#include "serve/state.hpp"
#include "store/log.hpp"

namespace recsys::engine {

/// The log, applied to memory. This is the one piece of code that does so, whether a record comes from this engine,
/// another process or a reopen. After an exception it must be thrown away.
class Replica {
 public:
  /// What the log says of a slot.
  struct StoredModel {
    store::BundleId bundle = 0;
    uint64_t version = 0;
    std::string record;                          ///< The JSON of its record.
    std::shared_ptr<const models::Model> ready;  ///< Set if this engine trained it, and so need not read it back.
    bool is_deployed = false;
  };

  /// Applies the record at `position`. For a model record, `ready` may be that model.
  void apply(int64_t position, store::RecordView record, store::Log& log,
             const std::shared_ptr<const models::Model>& ready = nullptr);

  /// Loads the models that the records since the last call left in their slots, and returns what to publish.
  std::shared_ptr<const serve::State> state(store::Log& log, compute::Workers& workers);

  int64_t position() const { return position_; }
  const data::Dataset& dataset() const { return dataset_; }
  const serve::Slots& slots() const { return *slots_; }
  const Marks& marks() const { return marks_; }
  /// Null for a slot that was never trained.
  const StoredModel* stored_model(const std::string& slot) const;

 private:
  void apply_attributes(data::Space space, store::RecordView record);
  void apply_import(const Json& record, store::Log& log);

  int64_t position_ = 0;
  data::Dataset dataset_;
  data::EventBlock block_;
  Marks marks_;
  std::map<std::string, StoredModel> stored_models_;
  std::shared_ptr<const serve::Slots> slots_ = std::make_shared<serve::Slots>();
};

}  // namespace recsys::engine
