#include "store/weights.hpp"

#include "base/error.hpp"
#include "compute/vectors.hpp"

namespace recsys::store {

bool Weights::all_finite() const {
  return std::ranges::all_of(tensors, [](const auto& entry) {
    const Tensor& tensor = entry.second;
    return tensor.type != kTypeName<float> ||
           compute::all_finite({static_cast<const float*>(tensor.memory.data()), tensor.rows * tensor.cols});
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
