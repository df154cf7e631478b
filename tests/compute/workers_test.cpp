#include "compute/workers.hpp"

#include <doctest/doctest.h>

#include <cfloat>
#include <stdexcept>
#include <thread>
#include <vector>

namespace recsys::test {

TEST_CASE("workers run each task once, nested ones too, and rethrow the first failure") {
  compute::Workers workers(0);
  std::vector<int> runs(1000);
  workers.run(10, [&](size_t outer) {
    workers.run_ranges(100, 7, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) ++runs[outer * 100 + i];
    });
  });
  CHECK(runs == std::vector(1000, 1));

  const auto fail_from_40 = [](size_t i) {
    if (i >= 40) throw std::runtime_error(std::to_string(i));
  };
  CHECK_THROWS_WITH(workers.run(100, fail_from_40), "40");
}

TEST_CASE("one worker is the caller's thread") {
  const auto caller = std::this_thread::get_id();
  compute::Workers(1).run(50, [&](size_t) { CHECK(std::this_thread::get_id() == caller); });
}

TEST_CASE("denormals are flushed inside tasks alone") {
  volatile float smallest = FLT_MIN;
  volatile float half = 1;
  compute::Workers(1).run(1, [&](size_t) { half = smallest / 2; });
#ifdef __x86_64__
  CHECK(half == 0);
#endif
  half = smallest / 2;
  CHECK(half > 0);
}

}  // namespace recsys::test
