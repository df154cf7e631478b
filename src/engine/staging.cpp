#include "engine/staging.hpp"

namespace recsys::engine {

Staging::Staging(Writer& writer) : writer_(writer) {
  writer.transact([&](store::Log& log) { bundle_ = log.begin_bundle(); });
}

Staging::~Staging() {
  if (is_kept_) return;
  try {
    writer_.transact([&](store::Log& log) {
      if (log.is_staged(bundle_)) log.drop_bundle(bundle_);
    });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): no one can see it, and a later staging drops it.
  }
}

void Staging::commit(std::string_view key, Writer::Prepare prepare,
                     const std::shared_ptr<const models::Model>& trained) {
  bool is_sealed = false;
  writer_.write(
      [&](const Replica& replica, store::Log& log) {
        if (log.has_bundle(key)) return Writer::Records();
        Writer::Records records = prepare(replica, log);
        log.seal_bundle(bundle_, key);
        is_sealed = true;
        return records;
      },
      trained);
  is_kept_ = is_sealed;
}

void Staging::add(store::RecordView part) {
  writer_.transact([&](store::Log& log) { log.add_part(bundle_, part); });
}

void Staging::add(FunctionRef<const Writer::Records&(const Replica&)> make) {
  writer_.write([&](const Replica& replica, store::Log& log) {
    for (const store::Record& part : make(replica)) log.add_part(bundle_, part);
    return Writer::Records();
  });
}

}  // namespace recsys::engine
