#include "store/weights.hpp"

#include "base/error.hpp"
#include "compute/vectors.hpp"

namespace recsys::store {

void Weights::put_part(std::string_view part, const Weights& inner) {
  for (const auto& [name, tensor] : inner.tensors) tensors[fmt::format("{}/{}", part, name)] = tensor;
}

Weights Weights::part(std::string_view part) const {
  const std::string prefix = fmt::format("{}/", part);
  Weights inner;
  for (const auto& [name, tensor] : tensors) {
    if (name.starts_with(prefix)) inner.tensors[name.substr(prefix.size())] = tensor;
  }
  return inner;
}

bool Weights::all_finite() const {
  return std::ranges::all_of(tensors, [](const auto& entry) {
    const Tensor& tensor = entry.second;
    return tensor.type != kTypeName<float> ||
           compute::all_finite({static_cast<const float*>(tensor.memory->data()), tensor.rows * tensor.cols});
  });
}

const Tensor& Weights::find(std::string_view name, std::string_view type, size_t rows, size_t cols) const {
  const auto found = tensors.find(name);
  if (found == tensors.end()) fail(RECSYS_CORRUPT, name, "the model is damaged: it lacks the tensor \"{}\"", name);
  const Tensor& tensor = found->second;
  if (tensor.type != type || (rows != kAny && tensor.rows != rows) || (cols != kAny && tensor.cols != cols)) {
    fail(RECSYS_CORRUPT, name, "the model is damaged: the tensor \"{}\" has the wrong type or shape", name);
  }
  return tensor;
}

}  // namespace recsys::store
