#include "store/safetensors.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json.hpp"
#include "compute/machine.hpp"

namespace recsys::store {
namespace {

constexpr size_t kChunkBytes = size_t{4} << 20;
using HeaderSize = uint64_t;

[[noreturn]] void damaged(std::string_view cause) { fail(RECSYS_CORRUPT, "", "the model is damaged: {}", cause); }

size_t byte_size(const Tensor& tensor) {
  const std::map<std::string_view, size_t> element_sizes{{"F32", 4}, {"F64", 8}, {"U32", 4}, {"U8", 1}};
  const auto element = element_sizes.find(tensor.type);
  size_t size = 0;
  if (element == element_sizes.end() || __builtin_mul_overflow(tensor.rows, tensor.cols, &size) ||
      size > compute::usable_memory() / element->second) {
    damaged("a tensor has an unknown type, or is larger than this machine's memory");
  }
  return size * element->second;
}

}  // namespace

void write_image(const Weights& weights, FunctionRef<bool(std::string_view)> wanted,
                 FunctionRef<void(std::string_view)> write_chunk) {
  Json header = Json::object();
  size_t offset = 0;
  for (const auto& [name, tensor] : weights.tensors) {
    if (!wanted(name)) continue;
    header[name] = {{"dtype", tensor.type},
                    {"shape", {tensor.rows, tensor.cols}},
                    {"data_offsets", {offset, offset + tensor.memory->size()}}};
    offset += tensor.memory->size();
  }
  std::string text = header.dump();
  text.resize(compute::round_up(text.size(), sizeof(HeaderSize)), ' ');
  const HeaderSize size = text.size();

  std::string chunk = std::string(reinterpret_cast<const char*>(&size), sizeof size) + text;
  for (const auto& [name, tensor] : weights.tensors) {
    if (!wanted(name)) continue;
    std::string_view bytes(static_cast<const char*>(tensor.memory->data()), tensor.memory->size());
    // Small tensors share a chunk, and large ones go out without a copy.
    if (chunk.size() + bytes.size() > kChunkBytes) write_chunk(std::exchange(chunk, {}));
    for (; bytes.size() > kChunkBytes; bytes.remove_prefix(kChunkBytes)) write_chunk(bytes.substr(0, kChunkBytes));
    chunk += bytes;
  }
  write_chunk(chunk);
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
  HeaderSize size = 0;
  if (chunk.copy(reinterpret_cast<char*>(&size), sizeof size) < sizeof size || size > chunk.size() - sizeof size) {
    damaged("its header ends early");
  }
  const Json header = parse_object(chunk.substr(sizeof size, size), "the model's header", RECSYS_CORRUPT);
  chunk.remove_prefix(sizeof size + size);

  std::multimap<size_t, std::span<char>> by_offset;
  try {
    for (const auto& [name, entry] : header.items()) {
      Tensor tensor{entry.at("dtype"), entry.at("shape").at(0), entry.at("shape").at(1)};
      tensor.memory = std::make_shared<compute::Memory>(byte_size(tensor));
      const std::span bytes(static_cast<char*>(tensor.memory->data()), tensor.memory->size());
      if (!weights_.tensors.emplace(name, std::move(tensor)).second) damaged("a tensor comes twice");
      if (!bytes.empty()) by_offset.emplace(entry.at("data_offsets").at(0), bytes);
    }
  } catch (const Json::exception& error) {
    damaged(error.what());
  }
  size_t end = 0;
  for (const auto& [offset, bytes] : by_offset) {
    if (offset != std::exchange(end, end + bytes.size())) damaged("its tensors overlap or leave gaps");
    unfilled_.push_back(bytes);
  }
}

}  // namespace recsys::store
