#include "compute/dispatch.hpp"
// Highway compiles this file once for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/cells.cpp"
#include <hwy/foreach_target.h>

#include "compute/bounded_exp-inl.hpp"
#include "compute/cells.hpp"

HWY_BEFORE_NAMESPACE();
namespace recsys::compute::HWY_NAMESPACE {

void gru_forward_kernel(CellStep step) {
  for_lanes(step.units, [=](auto d, size_t r) HWY_ATTR {
    const size_t z = r + step.units;
    const size_t c = z + step.units;
    const auto reset = bounded_sigmoid(d, hn::Add(hn::LoadU(d, step.input + r), hn::LoadU(d, step.gates + r)));
    const auto update = bounded_sigmoid(d, hn::Add(hn::LoadU(d, step.input + z), hn::LoadU(d, step.gates + z)));
    const auto fresh = bounded_tanh(d, hn::MulAdd(reset, hn::LoadU(d, step.gates + c), hn::LoadU(d, step.input + c)));
    const auto before = hn::LoadU(d, step.before + r);
    hn::StoreU(hn::MulAdd(update, hn::Sub(fresh, before), before), d, step.after + r);
    hn::StoreU(reset, d, step.gates + r);
    hn::StoreU(update, d, step.gates + z);
  });
}

void gru_backward_kernel(CellStep step, CellGradients gradients) {
  for_lanes(step.units, [=](auto d, size_t r) HWY_ATTR {
    const size_t z = r + step.units;
    const size_t c = z + step.units;
    const auto reset = hn::LoadU(d, step.gates + r);
    const auto update = hn::LoadU(d, step.gates + z);
    const auto recalled = hn::LoadU(d, step.gates + c);
    const auto fresh = bounded_tanh(d, hn::MulAdd(reset, recalled, hn::LoadU(d, step.input + c)));
    const auto given = hn::LoadU(d, gradients.after + r);
    const auto of_c = hn::Mul(hn::Mul(given, update), hn::NegMulAdd(fresh, fresh, hn::Set(d, 1)));
    const auto of_z = hn::Mul(hn::Mul(given, hn::Sub(fresh, hn::LoadU(d, step.before + r))), sigmoid_slope(update));
    const auto of_r = hn::Mul(hn::Mul(of_c, recalled), sigmoid_slope(reset));
    add_to(d, hn::NegMulAdd(given, update, given), gradients.before + r);
    add_to(d, of_r, gradients.input + r);
    add_to(d, of_z, gradients.input + z);
    add_to(d, of_c, gradients.input + c);
    hn::StoreU(of_r, d, step.gates + r);
    hn::StoreU(of_z, d, step.gates + z);
    hn::StoreU(hn::Mul(of_c, reset), d, step.gates + c);
  });
}

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recsys::compute {

HWY_EXPORT(gru_forward_kernel);
HWY_EXPORT(gru_backward_kernel);

constinit const Cell kGru{
    .gates = 3,
    .state_parts = 1,
    .forward = [](const CellStep& step) { RECSYS_DISPATCH(gru_forward_kernel)(step); },
    .backward = [](const CellStep& step, const CellGradients& of) { RECSYS_DISPATCH(gru_backward_kernel)(step, of); }};

}  // namespace recsys::compute
#endif
