#pragma once

#include "engine/writer.hpp"

namespace recsys::engine {

/// A bundle on its way into the file. It is dropped unless it is committed.
class Staging {
 public:
  explicit Staging(Writer& writer);
  Staging(const Staging&) = delete;
  ~Staging();

  store::BundleId bundle() const { return bundle_; }

  /// In one transaction.
  void add(store::RecordView part);
  /// The same for parts that depend on the latest data.
  void add(FunctionRef<const Writer::Records&(const Replica&)> make);

  /// Seals the bundle, in a write whose records name it. Does nothing if a bundle has `key` already.
  void commit(std::string_view key, Writer::Prepare prepare,
              const std::shared_ptr<const models::Model>& trained = nullptr);

 private:
  Writer& writer_;
  store::BundleId bundle_ = 0;
  bool is_kept_ = false;
};

}  // namespace recsys::engine
