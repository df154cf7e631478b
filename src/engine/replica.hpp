#pragma once

#include <map>
#include <memory>
#include <string>

#include "data/dataset.hpp"
#include "engine/atlas.hpp"
#include "engine/marks.hpp"
#include "engine/stored_slot.hpp"
#include "engine/tombstones.hpp"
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
  const std::map<std::string, StoredSlot>& stored_slots() const { return stored_slots_; }
  const Atlas& atlas() const { return atlas_; }
  const Tombstones& tombstones() const { return tombstones_; }
  /// Of the record that came with the last imported model; 0 if there is none.
  int64_t popularity_position() const { return popularity_position_; }

  /// Whether most of the memory holds what was erased, so that reading the log afresh would pay.
  bool is_mostly_erased() const;

 private:
  /// What has happened to a slot since it was last deployed.
  struct Change {
    bool has_new_model = false;
    std::shared_ptr<const models::Model> ready;  ///< Set if this engine has that model, and so need not read it back.
  };

  void apply_to_slot(store::RecordView record, const std::shared_ptr<const models::Model>& ready);
  void apply_attributes(data::Space space, store::RecordView record);
  void apply_import(const Json& record, store::Log& log);
  void apply_erasure(store::RecordView record);
  void apply_merge(store::RecordView record);
  void apply_removal(store::RecordView record);
  void apply_popularity(store::RecordView record);

  int64_t position_ = 0;
  data::Dataset dataset_;
  data::EventBlock block_;
  Marks marks_;
  Atlas atlas_;
  Tombstones tombstones_;
  int64_t popularity_position_ = 0;
  data::EventIndex erased_in_memory_ = 0;
  std::map<std::string, StoredSlot> stored_slots_;
  std::map<std::string, Change> changes_;
  std::shared_ptr<const serve::Slots> slots_ = std::make_shared<serve::Slots>();
};

}  // namespace recsys::engine
