#include "compute/log_sum.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "base/random.hpp"
#include "support/property.hpp"

namespace recsys::compute {

TEST_CASE("the log of a sum of exponentials matches plain arithmetic, at any size and far from zero") {
  test::on_each_cpu_path([] {
    Random random(1);
    for (const size_t size : {1, 15, 16, 17, 1000}) {
      std::vector<float> values(size);
      double sum = 0;
      for (float& value : values) {
        value = 200 + 20 * random.normal();
        sum += std::exp(double{value});
      }
      CHECK(log_sum_exp(values) == doctest::Approx(std::log(sum)).epsilon(1e-6));
    }
  });
}

}  // namespace recsys::compute
