// Apart from the rest of engine.hpp, which programs without doctest use too.

#include <doctest/doctest.h>

#include "support/engine.hpp"

namespace recsys::test {

Failure check_fails(recsys_status status, const std::string& words, const std::function<void()>& action) {
  Failure failure("it did not fail");
  try {
    action();
  } catch (const Failure& caught) {
    failure = caught;
  }
  const std::string message = failure.what();
  INFO("expected \"", words, "\" in: ", message);
  CHECK(failure.status == status);
  CHECK(message.find(words) != std::string::npos);
  return failure;
}

}  // namespace recsys::test
