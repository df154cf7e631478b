#pragma once

#include <doctest/doctest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <sstream>
#include <utility>

#include "compute/cpu.hpp"

namespace recsys::test {

/// Checks a RapidCheck property on the same `cases` at every run, and reports the smallest failing one.
template <class Property>
void check_property(int cases, Property&& property) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = cases;
  rc::detail::TestListenerAdapter quiet;
  const auto result =
      rc::detail::checkTestable(std::forward<Property>(property), rc::detail::TestMetadata(), parameters, quiet,
                                std::unordered_map<std::string, rc::detail::Reproduce>());
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  CHECK_MESSAGE(result.template is<rc::detail::SuccessResult>(), message.str());
}

/// Runs `test` on each SIMD path that this CPU has.
template <class Test>
void on_each_cpu_path(Test test) {
  const std::string_view before = compute::cpu_path();
  for (const std::string_view path : compute::cpu_paths()) {
    INFO("CPU path ", std::string(path));
    compute::use_cpu_path(path);
    test();
  }
  compute::use_cpu_path(before);
}

}  // namespace recsys::test
