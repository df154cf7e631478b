#include "support/gradients.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

namespace recsys::test {

void check_gradients(nn::Parameters& parameters, const AddLoss& add_loss) {
  constexpr size_t kSample = 40;
  const auto loss_on = [&](nn::Tape& tape) {
    tape.reset(Random(5));
    add_loss(tape);
    return tape.loss();
  };
  // The second pass shows that the first leaves nothing behind.
  nn::Tape learning(parameters, nn::Precision::kFull);
  for (int pass = 0; pass < 2; ++pass) {
    loss_on(learning);
    learning.backward();
  }
  const double rounding = 3e-7 * std::abs(learning.loss());

  nn::Tape frozen;
  Random random(2);
  for (size_t index = 0; index < parameters.size(); ++index) {
    auto& [declared, value] = parameters[index];
    double largest = 0;
    for (size_t i = 0; i < std::min(kSample, value.flat().size()); ++i) {
      const size_t place = value.flat().size() <= kSample ? i : random.below(value.flat().size());
      nn::Gradient& gradient = *learning.gradient_of(index);
      const size_t row = std::ranges::find(gradient.touched(), place / value.cols()) - gradient.touched().begin();
      const double claimed = row < gradient.touched().size() ? gradient.sums()[row][place % value.cols()] : 0;
      float& weight = value.flat()[place];
      const auto agrees_over = [&, before = weight](float step) {
        weight = before + step;
        const double above = loss_on(frozen);
        weight = before - step;
        const double measured = (above - loss_on(frozen)) / (2 * step);
        weight = before;
        return std::abs(measured - claimed) <= 5e-3 * std::abs(claimed) + 1e-4 + rounding / step;
      };
      INFO("parameter ", index, " ", declared.name, ", weight ", place, ", gradient ", claimed);
      // The shorter steps are for where a longer one crosses the corner of a ReLU or a hinge.
      CHECK((agrees_over(1e-2F) || agrees_over(1e-3F) || agrees_over(2e-4F)));
      largest = std::max(largest, std::abs(claimed));
    }
    CHECK_MESSAGE(largest > 1e-3, "parameter ", index, " ", declared.name);
  }
}

}  // namespace recsys::test
