#include "store/safetensors.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json.hpp"
#include "compute/machine.hpp"

namespace recsys::store {
namespace {

constexpr size_t kChunkBytes = size_t{4} << 20;
constexpr const char* kMetadata = "__metadata__";
using HeaderSize = uint64_t;

[[noreturn]] void damaged(std::string_view cause) { fail(RECSYS_CORRUPT, "", "the model is damaged: {}", cause); }

size_t element_size(std::string_view type) {
  const std::map<std::string_view, size_t> sizes{{"F32", 4}, {"F64", 8}, {"U32", 4}, {"U8", 1}};
  const auto found = sizes.find(type);
  if (found == sizes.end()) damaged("a tensor has an unknown type");
  return found->second;
}

size_t byte_size(const Tensor& tensor, size_t most) {
  size_t count = 0;
  if (__builtin_mul_overflow(tensor.rows, tensor.cols, &count) || std::max(tensor.rows, tensor.cols) > UINT32_MAX ||
      count > most / element_size(tensor.type)) {
    damaged("a tensor is larger than this machine's memory");
  }
  return count * element_size(tensor.type);
}

std::string_view header_of(std::string_view start) {
  HeaderSize size = 0;
  if (start.copy(reinterpret_cast<char*>(&size), sizeof size) < sizeof size || size > start.size() - sizeof size) {
    damaged("its header ends early");
  }
  return start.substr(sizeof size, size);
}

}  // namespace

void write_image(const Weights& weights, FunctionRef<bool(std::string_view)> wanted,
                 FunctionRef<void(std::string_view)> write_chunk, std::string_view metadata) {
  std::vector<std::pair<std::string, Tensor>> tensors;
  for (const auto& named : weights.tensors) {
    if (wanted(named.first)) tensors.emplace_back(named);
  }
  std::ranges::stable_sort(tensors, std::greater(), [](const auto& named) { return element_size(named.second.type); });

  Json header = Json::object();
  if (!metadata.empty()) header[kMetadata] = Json::parse(metadata);
  size_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    header[name] = {{"dtype", tensor.type},
                    {"shape", {tensor.rows, tensor.cols}},
                    {"data_offsets", {offset, offset + tensor.memory->size()}}};
    offset += tensor.memory->size();
  }
  std::string text = header.dump();
  text.resize(compute::round_up(text.size(), sizeof(HeaderSize)), ' ');
  const HeaderSize size = text.size();

  std::string chunk = std::string(reinterpret_cast<const char*>(&size), sizeof size) + text;
  for (const auto& [name, tensor] : tensors) {
    std::string_view bytes(static_cast<const char*>(tensor.memory->data()), tensor.memory->size());
    // Small tensors share a chunk, and large ones go out without a copy.
    if (chunk.size() + bytes.size() > kChunkBytes) write_chunk(std::exchange(chunk, {}));
    for (; bytes.size() > kChunkBytes; bytes.remove_prefix(kChunkBytes)) write_chunk(bytes.substr(0, kChunkBytes));
    chunk += bytes;
  }
  write_chunk(chunk);
}

std::map<std::string, Extent> read_extents(std::string_view start) try {
  const std::string_view header = header_of(start);
  const Json entries = parse_object(header, "the model's header", RECSYS_CORRUPT);
  const size_t memory = compute::usable_memory();
  std::map<std::string, Extent> extents;
  std::multimap<size_t, Extent*> by_offset;
  for (const auto& [name, entry] : entries.items()) {
    if (name == kMetadata) continue;
    const Tensor tensor{entry.at("dtype"), entry.at("shape").at(0), entry.at("shape").at(1)};
    Extent& extent = extents[name] = {tensor, 0, byte_size(tensor, memory)};
    if (extent.size != 0) by_offset.emplace(entry.at("data_offsets").at(0), &extent);
  }
  size_t end = 0;
  for (const auto& [offset, extent] : by_offset) {
    if (offset != std::exchange(end, end + extent->size)) damaged("its tensors overlap or leave gaps");
    extent->begin = sizeof(HeaderSize) + header.size() + offset;
  }
  return extents;
} catch (const Json::exception& error) {
  damaged(error.what());
}

void ImageReader::read(std::string_view chunk) {
  if (!std::exchange(has_header_, true)) read_header(chunk);
  while (!chunk.empty()) {
    if (unfilled_.empty()) damaged("it is longer than its header says");
    std::span<char>& next = unfilled_.front();
    const size_t copied = chunk.copy(next.data(), next.size());
    chunk.remove_prefix(copied);
    next = next.subspan(copied);
    if (next.empty()) unfilled_.pop_front();
  }
}

void ImageReader::finish() const {
  if (!has_header_ || !unfilled_.empty()) damaged("it ends early");
}

void ImageReader::read_header(std::string_view& chunk) {
  std::map<size_t, std::span<char>> by_offset;
  for (auto& [name, extent] : read_extents(chunk)) {
    if (extent.begin + extent.size > most_bytes_) damaged("it ends early");
    Tensor& tensor = extent.tensor;
    tensor.memory = std::make_shared<compute::Memory>(extent.size);
    if (extent.size != 0) by_offset[extent.begin] = {static_cast<char*>(tensor.memory->data()), extent.size};
    if (!weights_.tensors.emplace(name, std::move(tensor)).second) damaged("a tensor comes twice");
  }
  for (const auto& [offset, bytes] : by_offset) unfilled_.push_back(bytes);
  chunk.remove_prefix(sizeof(HeaderSize) + header_of(chunk).size());
}

}  // namespace recsys::store
