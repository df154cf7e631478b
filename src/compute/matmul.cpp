#include "compute/matmul.hpp"

#include <omp.h>

#include <array>
#include <bit>
#include <map>
#include <mutex>
#include <oneapi/dnnl/dnnl.hpp>
#include <optional>
#include <set>
#include <vector>

#include "base/error.hpp"
#include "base/immortal.hpp"
#include "base/per_thread.hpp"
#include "compute/background.hpp"
#include "compute/cpu.hpp"
#include "compute/fork.hpp"
#include "compute/vectors.hpp"

namespace recsys::compute {
namespace {

using Layout = dnnl::memory::desc;

/// oneDNN would start an OpenMP team under each of our workers. The count is per thread, and may be the host's.
class OneOpenMpThread {
 public:
  OneOpenMpThread() { omp_set_num_threads(1); }
  ~OneOpenMpThread() { omp_set_num_threads(saved_); }

 private:
  int saved_ = omp_get_max_threads();
};

const dnnl::engine& cpu_engine() {
  static const dnnl::engine* const engine = [] {
    // A host that links a oneDNN of its own can capture our calls.
    if (const int loaded = dnnl::version()->major; loaded != DNNL_VERSION_MAJOR) {
      fail(RECSYS_INTERNAL, "", "recsys was built for oneDNN {}, but this process has loaded oneDNN {}",
           DNNL_VERSION_MAJOR, loaded);
    }
    return &immortal(dnnl::engine(dnnl::engine::kind::cpu, 0));
  }();
  return *engine;
}

Layout layout_of(const Operand& operand) {
  const auto rows = static_cast<dnnl_dim_t>(operand.rows);
  const auto cols = static_cast<dnnl_dim_t>(operand.cols);
  const auto stride = static_cast<dnnl_dim_t>(operand.stride);
  using Dims = dnnl::memory::dims;
  const auto type = operand.is_bf16 ? dnnl::memory::data_type::bf16 : dnnl::memory::data_type::f32;
  return operand.transposed ? Layout({cols, rows}, type, Dims{1, stride}) : Layout({rows, cols}, type, Dims{stride, 1});
}

/// A primitive for one shape, with its arguments and a scratchpad of its own: oneDNN's is unsafe across threads.
class Product {
 public:
  Product(const Layout& a, const Layout& b, const Layout& out, Into into) : stream_(cpu_engine()) {
    dnnl::primitive_attr attributes;
    attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    if (into == Into::kAdd) {
      dnnl::post_ops add;
      add.append_sum();
      attributes.set_post_ops(add);
    }
#if DNNL_VERSION_MAJOR >= 3
    const dnnl::matmul::primitive_desc description(cpu_engine(), a, b, out, attributes);
#else
    const dnnl::matmul::primitive_desc description({a, b, out}, attributes, cpu_engine());
#endif
    primitive_ = description;
    arguments_ = {{DNNL_ARG_SRC, {a, cpu_engine(), nullptr}},
                  {DNNL_ARG_WEIGHTS, {b, cpu_engine(), nullptr}},
                  {DNNL_ARG_DST, {out, cpu_engine(), nullptr}},
                  {DNNL_ARG_SCRATCHPAD, {description.scratchpad_desc(), cpu_engine()}}};
  }

  void run(const void* a, const void* b, float* out) {
    arguments_.at(DNNL_ARG_SRC).set_data_handle(const_cast<void*>(a));
    arguments_.at(DNNL_ARG_WEIGHTS).set_data_handle(const_cast<void*>(b));
    arguments_.at(DNNL_ARG_DST).set_data_handle(out);
    primitive_.execute(stream_, arguments_);
    stream_.wait();
  }

 private:
  dnnl::stream stream_;
  dnnl::matmul primitive_;
  std::unordered_map<int, dnnl::memory> arguments_;
};

using Shape = std::array<size_t, 10>;

/// oneDNN makes a kernel when a product of its kind first runs, and frees it at exit, which must not come before the
/// background threads have stopped. Shapes of like magnitudes count as one kind, so that there are only so many.
void note_first_run(Shape shape) {
  static std::mutex noting;
  static auto& kinds = immortal(std::set<Shape>());
  for (size_t& number : shape) number = std::bit_width(number);
  const std::scoped_lock lock(noting);
  if (kinds.insert(shape).second) ExitDelay::move_to_front();
}

}  // namespace

bool has_bf16() {
  constexpr auto kNeeded = static_cast<unsigned>(dnnl::cpu_isa::avx512_core_bf16);
  static const bool in_hardware = (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & kNeeded) == kNeeded;
  return in_hardware && cpu_path().starts_with("avx512");
}

void matmul(Operand a, Operand b, View<float> out, Into into) {
  constexpr size_t kMostShapes = 256;
  auto& products = per_thread<std::map<Shape, Product>>();

  const OneOpenMpThread one_thread;
  const Shape shape{out.rows,     out.cols,     a.transposed ? a.rows : a.cols,
                    a.stride,     b.stride,     out.stride,
                    a.transposed, b.transposed, into == Into::kAdd,
                    a.is_bf16};
  auto found = products.find(shape);
  const bool is_new = found == products.end();
  std::optional<ForkDelay> delay;  // oneDNN locks its caches while it makes a product, and when that first runs.
  if (is_new) {
    delay.emplace();
    // oneDNN shares a kernel between threads through a cache of its own. With this lock ThreadSanitizer can see that.
    static std::mutex creating;
    const std::scoped_lock lock(creating);
    if (products.size() == kMostShapes) products.clear();
    found = products.try_emplace(shape, layout_of(a), layout_of(b), layout_of(out), into).first;
  }
  found->second.run(a.data, b.data, out.data);
  if (is_new) note_first_run(shape);
}

Matrix<float> gram(View<const float> table, Workers& workers) {
  constexpr size_t kTileRows = 256;
  constexpr size_t kMostParts = 16;
  const size_t tiles = ceil_div(table.rows, kTileRows);
  std::vector<Matrix<float>> parts(std::min(tiles, kMostParts));
  workers.run(parts.size(), [&](size_t part) {
    parts[part] = Matrix<float>(table.cols, table.cols);
    for (size_t tile = part; tile < tiles; tile += parts.size()) {
      const auto rows = table.slice(tile * kTileRows, std::min(kTileRows, table.rows - tile * kTileRows));
      matmul(transpose(rows), rows, parts[part].view(), Into::kAdd);
    }
  });
  Matrix<float> sum(table.cols, table.cols);
  for (const auto& part : parts) scale_add(1, part.flat(), 1, sum.flat());
  return sum;
}

}  // namespace recsys::compute
