#pragma once

#include <map>
#include <memory>
#include <string>

#include "data/dataset.hpp"
#include "engine/marks.hpp"
#include "engine/stored_slot.hpp"
#include "serve/state.hpp"
#include "store/log.hpp"

namespace recsys::engine {

/// The log, applied to memory. This is the one piece of code that does so, whether a record comes from this engine,
/// another process or a reopen. After an exception it must be thrown away.
class Replica {
 public:
  /// Applies the record at `position`. Where it puts a model into a slot, `ready` may be that model.
  void apply(int64_t position, store::RecordView record, store::Log& log,
             const std::shared_ptr<const models::Model>& ready = nullptr);

  /// Loads the models that the records since the last call left in their slots, and returns what to publish.
  std::shared_ptr<const serve::State> state(store::Log& log, compute::Workers& workers);

  int64_t position() const { return position_; }
  const data::Dataset& dataset() const { return dataset_; }
  const serve::Slots& slots() const { return *slots_; }
  const Marks& marks() const { return marks_; }
  /// Empty for a slot that was never trained.
  const StoredSlot& stored_slot(const std::string& slot) const;

 private:
  /// What has happened to a slot since it was last deployed.
  struct Change {
    bool has_new_model = false;
    std::shared_ptr<const models::Model> ready;  ///< Set if this engine has that model, and so need not read it back.
  };

  void apply_to_slot(store::RecordView record, const std::shared_ptr<const models::Model>& ready);
  void apply_attributes(data::Space space, store::RecordView record);
  void apply_import(const Json& record, store::Log& log);

  int64_t position_ = 0;
  data::Dataset dataset_;
  data::EventBlock block_;
  Marks marks_;
  std::map<std::string, StoredSlot> stored_slots_;
  std::map<std::string, Change> changes_;
  std::shared_ptr<const serve::Slots> slots_ = std::make_shared<serve::Slots>();
};

}  // namespace recsys::engine
