#include "engine/model_storage.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "models/recipe.hpp"
#include "store/safetensors.hpp"

namespace recsys::engine {
namespace {

using store::Kind;
using Rows = std::vector<size_t>;

constexpr std::string_view kIds = "user.ids";

Kind kind_of(std::string_view tensor) {
  if (!models::Weights::is_personal(tensor)) return Kind::kSharedWeights;
  return tensor.ends_with(kIds) ? Kind::kPersonalIds : Kind::kPersonalWeights;
}

/// Ids lie where names do, since the file takes more care over erasing those.
template <class Record>
auto& chunk_of(Record& part) {
  return part.kind == Kind::kPersonalIds ? part.names : part.numbers;
}

void write_image(const models::Weights& weights, Kind kind, FunctionRef<void(store::RecordView)> add_part) {
  store::write_image(
      weights, [&](std::string_view name) { return kind_of(name) == kind; },
      [&](std::string_view chunk) {
        store::RecordView part{kind};
        chunk_of(part) = chunk;
        add_part(part);
      });
}

/// One image of a stored model, read and changed a chunk at a time.
class StoredImage {
 public:
  StoredImage(store::Log& log, store::BundleId bundle, Kind kind) : log_(log), parts_(log.parts_of(bundle, kind)) {
    extents = store::read_extents(bytes_from(0));
  }

  std::string read(const store::Extent& extent) {
    std::string bytes;
    while (bytes.size() < extent.size)
      bytes += bytes_from(extent.begin + bytes.size()).substr(0, extent.size - bytes.size());
    return bytes;
  }

  void fill(size_t begin, size_t size, char byte) {
    while (size > 0) {
      const size_t left = bytes_from(begin).size();
      const size_t filled = std::min(size, left);
      std::fill_n(chunk_of(part_).end() - left, filled, byte);
      is_changed_ = true;
      begin += filled;
      size -= filled;
    }
  }

  void flush() {
    if (std::exchange(is_changed_, false)) log_.rewrite(parts_[loaded_].address, part_);
  }

  std::map<std::string, store::Extent> extents;

 private:
  /// To the end of its chunk.
  std::string_view bytes_from(size_t offset) {
    size_t i = 0;
    for (; i < parts_.size() && offset >= parts_[i].size; ++i) offset -= parts_[i].size;
    if (i < parts_.size() && i != loaded_) {
      flush();
      part_ = log_.read(parts_[loaded_ = i].address);
    }
    if (i == parts_.size() || offset >= chunk_of(part_).size())
      fail(RECSYS_CORRUPT, "", "the model is damaged: it ends early");
    return std::string_view(chunk_of(part_)).substr(offset);
  }

  store::Log& log_;
  std::vector<store::Log::Part> parts_;
  size_t loaded_ = SIZE_MAX;
  store::Record part_{Kind::kPersonalWeights};
  bool is_changed_ = false;
};

/// Returns the rows of those who are `gone`, and calls `blank(offset, size)` for each one's id.
Rows find_users(std::string_view ids, UserTest gone, FunctionRef<void(size_t, size_t)> blank) {
  Rows rows;
  size_t row = 0;
  for (std::string_view rest = ids; !rest.empty(); ++row) {
    const std::string_view id = pop_string(rest);
    if (!gone(id)) continue;
    rows.push_back(row);
    blank(id.data() - ids.data(), id.size());
  }
  return rows;
}

/// `rows` are by the name of their tensor of ids, and apply to each personal tensor beside it.
void zero_rows(store::Log& log, store::BundleId bundle, const std::map<std::string, Rows>& rows) {
  if (std::ranges::all_of(rows, [](const auto& named) { return named.second.empty(); })) return;
  StoredImage image(log, bundle, Kind::kPersonalWeights);
  for (const auto& [name, extent] : image.extents) {
    const auto found = rows.find(name.substr(0, name.rfind('/') + 1).append(kIds));
    if (found == rows.end()) continue;
    for (const size_t row : found->second) {
      if (row >= extent.tensor.rows) break;
      const size_t row_bytes = extent.size / extent.tensor.rows;
      image.fill(extent.begin + row * row_bytes, row_bytes, 0);
    }
  }
  image.flush();
}

}  // namespace

void write_weights(const models::Weights& weights, FunctionRef<void(store::RecordView)> add_part) {
  for (const Kind kind : {Kind::kSharedWeights, Kind::kPersonalWeights}) write_image(weights, kind, add_part);
}

void write_user_ids(const models::Weights& weights, store::Log& log, store::BundleId bundle, UserTest gone) {
  models::Weights kept;
  std::map<std::string, Rows> rows;
  for (const auto& [name, tensor] : weights.tensors) {
    if (kind_of(name) != Kind::kPersonalIds) continue;
    std::string ids(weights.text(name));
    rows[name] = find_users(ids, gone, [&](size_t at, size_t size) { std::fill_n(&ids[at], size, data::kErasedName); });
    kept.put_values(name, ids);
  }
  write_image(kept, Kind::kPersonalIds, [&](store::RecordView part) { log.add_part(bundle, part); });
  zero_rows(log, bundle, rows);
}

std::shared_ptr<const models::Weights> read_weights(store::Log& log, store::BundleId bundle, bool personal_too) {
  auto weights = std::make_shared<models::Weights>();
  for (const Kind kind : {Kind::kSharedWeights, Kind::kPersonalWeights, Kind::kPersonalIds}) {
    if (kind != Kind::kSharedWeights && !personal_too) break;
    store::ImageReader reader(*weights);
    log.read_parts(bundle, kind, [&](store::Address, store::RecordView part) { reader.read(chunk_of(part)); });
    reader.finish();
  }
  if (!weights->all_finite()) fail(RECSYS_CORRUPT, "", "the model is damaged: it holds numbers that are not finite");
  return weights;
}

void erase_users(store::Log& log, store::BundleId bundle, UserTest gone) try {
  StoredImage image(log, bundle, Kind::kPersonalIds);
  std::map<std::string, Rows> rows;
  for (const auto& named : image.extents) {
    const store::Extent& ids = named.second;
    rows[named.first] = find_users(
        image.read(ids), gone, [&](size_t at, size_t size) { image.fill(ids.begin + at, size, data::kErasedName); });
  }
  image.flush();
  zero_rows(log, bundle, rows);
} catch (const Error& error) {
  if (error.status != RECSYS_CORRUPT) throw;
  log.drop_bundle(bundle);
}

serve::Deployment deploy(const Json& record, std::shared_ptr<const models::Model> ready,
                         FunctionRef<std::shared_ptr<const models::Weights>(store::BundleId)> read,
                         const data::Snapshot& data, compute::Workers& workers) {
  Json report = record.at("report");
  serve::Deployment deployment{.trained_events = record.at("events"), .trained_meaning = record.at("meaning")};
  try {
    const auto recipe = models::Recipe::from(report.at("recipe"));
    if (recipe.kind->load == nullptr) fail(RECSYS_CORRUPT, "model", "the model is damaged: its recipe names no model");
    if (!ready) ready = recipe.kind->load({read(record.at("bundle")), recipe.options, data, workers});
    deployment.model = std::move(ready);
    deployment.name = recipe.kind->name.data();
    deployment.version = report.at("version");
  } catch (const Error& error) {
    constexpr std::array kFaultsOfModel{RECSYS_CORRUPT, RECSYS_INVALID_ARGUMENT, RECSYS_TOO_LARGE};
    if (std::ranges::count(kFaultsOfModel, error.status) == 0) throw;
    report["error"] = error.what();
  }
  deployment.report = report.dump();
  return deployment;
}

}  // namespace recsys::engine
