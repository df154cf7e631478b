#include "store/export_file.hpp"

#include <cstring>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "store/plain_files.hpp"
#include "store/safetensors.hpp"

namespace recsys::store {
namespace {

using Checksum = uint64_t;
/// Its name sorts last.
constexpr const char* kChecksumTensor = "~checksum";
constexpr std::string_view kMetadata = R"({"format":"recsys","version":"1"})";

/// The header follows its 8-byte length, and its first key is this.
constexpr size_t kHeaderStart = 8;
constexpr std::string_view kFirstKey = R"({"__metadata__":)";
constexpr size_t kSignatureEnd = kHeaderStart + kFirstKey.size() + kMetadata.size();

void check_signature(std::string_view bytes, std::string_view what) {
  const std::string_view header = bytes.substr(std::min(bytes.size(), kHeaderStart));
  const std::string_view any_version = kMetadata.substr(0, kMetadata.find("version"));
  if (!header.starts_with(kFirstKey) || !header.substr(kFirstKey.size()).starts_with(any_version)) {
    fail(RECSYS_FOREIGN_FILE, what, "{} is not a model that recsys exported", what);
  }
  if (bytes.size() >= kSignatureEnd && !header.substr(kFirstKey.size()).starts_with(kMetadata)) {
    fail(RECSYS_FOREIGN_FILE, what, "{} was exported by a newer recsys", what);
  }
}

std::string checksum_of(std::string_view bytes) {
  const Checksum sum = hash_bytes(bytes.substr(0, bytes.size() - sizeof sum));
  return {reinterpret_cast<const char*>(&sum), sizeof sum};
}

}  // namespace

std::string seal_export(Weights weights) {
  weights.put_values(kChecksumTensor, std::string(sizeof(Checksum), '\0'));
  size_t size = 0;
  for (const auto& named : weights.tensors) size += named.second.memory->size();
  std::string bytes;
  const auto append = [&](std::string_view chunk) {
    if (bytes.empty()) bytes.reserve(size + chunk.size());
    bytes += chunk;
  };
  write_image(weights, [](std::string_view) { return true; }, append, kMetadata);
  bytes.replace(bytes.size() - sizeof(Checksum), sizeof(Checksum), checksum_of(bytes));
  return bytes;
}

Weights open_export(std::string_view bytes) {
  check_signature(bytes, "the data");
  if (!bytes.ends_with(checksum_of(bytes))) {
    fail(RECSYS_CORRUPT, "", "the model is damaged or cut short: it fails its checksum");
  }
  Weights weights;
  ImageReader reader(weights, bytes.size());
  reader.read(bytes);
  reader.finish();
  weights.tensors.erase(kChecksumTensor);
  return weights;
}

std::string read_export(const std::string& path) {
  check_signature(read_plain_file(path, kSignatureEnd), path);
  return read_plain_file(path, SIZE_MAX);
}

}  // namespace recsys::store
