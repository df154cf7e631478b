#include "compute/dispatch.hpp"
// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/factor_steps.cpp"
#include <hwy/foreach_target.h>

#include "compute/factor_steps.hpp"
#include "compute/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace recsys::compute::HWY_NAMESPACE {
namespace {

using Floats = hn::CappedTag<float, kLanes>;
using Vector = hn::Vec<Floats>;
constexpr Floats kFloats;
constexpr size_t kWidth = hn::MaxLanes(kFloats);

HWY_INLINE Vector load(const float* from) { return hn::LoadU(kFloats, from); }
HWY_INLINE void store(Vector vector, float* to) { hn::StoreU(vector, kFloats, to); }
HWY_INLINE Vector all(float value) { return hn::Set(kFloats, value); }
HWY_INLINE float total(Vector vector) { return hn::GetLane(hn::SumOfLanes(kFloats, vector)); }

/// What one example does to one row. Making it moves the row's bias.
class Step {
 public:
  HWY_INLINE Step(RowState& row, float error)
      : amount_(all(row.factor_pace.rate * error)), keep_(all(row.factor_pace.keep)) {
    row.bias = row.bias_pace.keep * row.bias + row.bias_pace.rate * error;
  }

  HWY_INLINE Vector moved(Vector factors, Vector direction) const {
    return hn::MulAdd(amount_, direction, hn::Mul(keep_, factors));
  }

 private:
  Vector amount_;
  Vector keep_;
};

/// Calls `use(width)`, with a constant for the usual widths, so that loops over a row unroll.
template <class Use>
HWY_INLINE void with_width(size_t width, Use use) {
  if (width == 32) return use(std::integral_constant<size_t, 32>());
  if (width == 64) return use(std::integral_constant<size_t, 64>());
  if (width == 128) return use(std::integral_constant<size_t, 128>());
  return use(width);
}

template <bool kAnchored, class Width>
HWY_INLINE void rating_batch(const Factors& factors, const float* anchors, std::span<const MatrixCell> batch,
                             Width width) {
  float errors[kLanes];
  for (size_t k = 0; k < batch.size(); ++k) {
    const float* const user = factors.users.data + batch[k].user * width;
    const float* const item = factors.items.data + batch[k].item * width;
    Vector sum = hn::Zero(kFloats);
    for (size_t i = 0; i < width; i += kWidth) sum = hn::MulAdd(load(user + i), load(item + i), sum);
    errors[k] =
        batch[k].value - factors.user_states[batch[k].user].bias - factors.item_states[batch[k].item].bias - total(sum);
  }
  for (size_t k = 0; k < batch.size(); ++k) {
    const MatrixCell cell = batch[k];
    float* const user = factors.users.data + cell.user * width;
    float* const item = factors.items.data + cell.item * width;
    const Step of_user(factors.user_states[cell.user], errors[k]);
    const Step of_item(factors.item_states[cell.item], errors[k]);
    for (size_t i = 0; i < width; i += kWidth) {
      const Vector p = load(user + i);
      const Vector q = load(item + i);
      if constexpr (kAnchored) {
        const Vector anchor = load(anchors + cell.user * width + i);
        store(hn::Add(anchor, of_user.moved(hn::Sub(p, anchor), q)), user + i);
      } else {
        store(of_user.moved(p, q), user + i);
      }
      store(of_item.moved(q, p), item + i);
    }
  }
}

template <class Width>
HWY_INLINE void ranking_batch(const Factors& factors, std::span<const Triple> batch, Width width) {
  float errors[kLanes] = {};
  for (size_t k = 0; k < batch.size(); ++k) {
    const float* const user = factors.users.data + batch[k].user * width;
    const float* const liked = factors.items.data + batch[k].liked * width;
    const float* const other = factors.items.data + batch[k].other * width;
    Vector sum = hn::Zero(kFloats);
    for (size_t i = 0; i < width; i += kWidth) {
      sum = hn::MulAdd(load(user + i), hn::Sub(load(other + i), load(liked + i)), sum);
    }
    errors[k] = total(sum) + factors.item_states[batch[k].other].bias - factors.item_states[batch[k].liked].bias;
  }
  for (size_t k = 0; k < kLanes; k += kWidth) store(sigmoid(kFloats, load(errors + k)), errors + k);

  for (size_t k = 0; k < batch.size(); ++k) {
    const Triple triple = batch[k];
    float* const user = factors.users.data + triple.user * width;
    float* const liked = factors.items.data + triple.liked * width;
    float* const other = factors.items.data + triple.other * width;
    const Step of_user(factors.user_states[triple.user], errors[k]);
    const Step of_liked(factors.item_states[triple.liked], errors[k]);
    const Step of_other(factors.item_states[triple.other], -errors[k]);
    for (size_t i = 0; i < width; i += kWidth) {
      const Vector p = load(user + i);
      const Vector up = load(liked + i);
      const Vector down = load(other + i);
      store(of_user.moved(p, hn::Sub(up, down)), user + i);
      store(of_liked.moved(up, p), liked + i);
      store(of_other.moved(down, p), other + i);
    }
  }
}

template <class Example>
std::span<const Example> batch_at(std::span<const Example> examples, size_t first) {
  return examples.subspan(first, std::min(kLanes, examples.size() - first));
}

}  // namespace

// The factors are passed by value, so that the compiler knows that no store changes them.
void rating_steps_kernel(Factors factors, const float* anchors, std::span<const MatrixCell> cells) {
  with_width(factors.users.cols, [&](auto width) HWY_ATTR {
    for (size_t first = 0; first < cells.size(); first += kLanes) {
      anchors != nullptr ? rating_batch<true>(factors, anchors, batch_at(cells, first), width)
                         : rating_batch<false>(factors, anchors, batch_at(cells, first), width);
    }
  });
}

void ranking_steps_kernel(Factors factors, std::span<const Triple> triples) {
  with_width(factors.users.cols, [&](auto width) HWY_ATTR {
    for (size_t first = 0; first < triples.size(); first += kLanes) {
      ranking_batch(factors, batch_at(triples, first), width);
    }
  });
}

void add_to_rows_kernel(View<float> table, std::span<const uint32_t> rows, const float* weights, const float* x) {
  for (size_t i = 0; i < table.cols; i += kWidth) {
    const Vector part = load(x + i);
    for (size_t k = 0; k < rows.size(); ++k) {
      float* const row = table[rows[k]].data() + i;
      store(hn::MulAdd(all(weights[k]), part, load(row)), row);
    }
  }
}

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recsys::compute {

HWY_EXPORT(rating_steps_kernel);
HWY_EXPORT(ranking_steps_kernel);
HWY_EXPORT(add_to_rows_kernel);

void rating_steps(const Factors& factors, const float* anchors, std::span<const MatrixCell> cells) {
  RECSYS_DISPATCH(rating_steps_kernel)(factors, anchors, cells);
}

void ranking_steps(const Factors& factors, std::span<const Triple> triples) {
  RECSYS_DISPATCH(ranking_steps_kernel)(factors, triples);
}

void add_to_rows(View<float> table, std::span<const uint32_t> rows, const float* weights, const float* x) {
  RECSYS_DISPATCH(add_to_rows_kernel)(table, rows, weights, x);
}

}  // namespace recsys::compute
#endif
