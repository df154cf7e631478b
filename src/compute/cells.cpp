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

void lstm_forward_kernel(CellStep step) {
  for_lanes(step.units, [=](auto d, size_t unit) HWY_ATTR {
    const auto sum = [=](size_t gate) HWY_ATTR {
      return hn::Add(hn::LoadU(d, step.input + gate * step.units + unit),
                     hn::LoadU(d, step.gates + gate * step.units + unit));
    };
    const auto write = bounded_sigmoid(d, sum(0));
    const auto keep = bounded_sigmoid(d, hn::Add(sum(1), hn::Set(d, 1)));
    const auto fresh = bounded_tanh(d, sum(2));
    const auto show = bounded_sigmoid(d, sum(3));
    const auto memory = hn::MulAdd(keep, hn::LoadU(d, step.before + step.units + unit), hn::Mul(write, fresh));
    hn::StoreU(hn::Mul(show, bounded_tanh(d, memory)), d, step.after + unit);
    hn::StoreU(memory, d, step.after + step.units + unit);
    hn::StoreU(write, d, step.gates + unit);
    hn::StoreU(keep, d, step.gates + step.units + unit);
    hn::StoreU(fresh, d, step.gates + 2 * step.units + unit);
    hn::StoreU(show, d, step.gates + 3 * step.units + unit);
  });
}

void lstm_backward_kernel(CellStep step, CellGradients gradients) {
  for_lanes(step.units, [=](auto d, size_t unit) HWY_ATTR {
    const size_t c = step.units + unit;
    const auto write = hn::LoadU(d, step.gates + unit);
    const auto keep = hn::LoadU(d, step.gates + step.units + unit);
    const auto fresh = hn::LoadU(d, step.gates + 2 * step.units + unit);
    const auto show = hn::LoadU(d, step.gates + 3 * step.units + unit);
    const auto squashed = bounded_tanh(d, hn::LoadU(d, step.after + c));
    const auto given = hn::LoadU(d, gradients.after + unit);
    const auto of_memory = hn::MulAdd(hn::Mul(given, show), hn::NegMulAdd(squashed, squashed, hn::Set(d, 1)),
                                      hn::LoadU(d, gradients.after + c));
    const auto pass_to = [=](size_t gate, auto slope) HWY_ATTR {
      hn::StoreU(slope, d, step.gates + gate * step.units + unit);
      add_to(d, slope, gradients.input + gate * step.units + unit);
    };
    pass_to(0, hn::Mul(hn::Mul(of_memory, fresh), sigmoid_slope(write)));
    pass_to(1, hn::Mul(hn::Mul(of_memory, hn::LoadU(d, step.before + c)), sigmoid_slope(keep)));
    pass_to(2, hn::Mul(hn::Mul(of_memory, write), hn::NegMulAdd(fresh, fresh, hn::Set(d, 1))));
    pass_to(3, hn::Mul(hn::Mul(given, squashed), sigmoid_slope(show)));
    add_to(d, hn::Mul(of_memory, keep), gradients.before + c);
  });
}

}  // namespace recsys::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace recsys::compute {

HWY_EXPORT(gru_forward_kernel);
HWY_EXPORT(gru_backward_kernel);
HWY_EXPORT(lstm_forward_kernel);
HWY_EXPORT(lstm_backward_kernel);

constinit const Cell kGru{
    .gates = 3,
    .state_parts = 1,
    .forward = [](const CellStep& step) { RECSYS_DISPATCH(gru_forward_kernel)(step); },
    .backward = [](const CellStep& step, const CellGradients& of) { RECSYS_DISPATCH(gru_backward_kernel)(step, of); }};

constinit const Cell kLstm{
    .gates = 4,
    .state_parts = 2,
    .forward = [](const CellStep& step) { RECSYS_DISPATCH(lstm_forward_kernel)(step); },
    .backward = [](const CellStep& step, const CellGradients& of) { RECSYS_DISPATCH(lstm_backward_kernel)(step, of); }};

}  // namespace recsys::compute
#endif
